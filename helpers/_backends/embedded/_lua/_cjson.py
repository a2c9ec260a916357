"""The ``cjson`` library. Python's ``json`` differs from it in digits, escapes and errors."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from helpers._backends.embedded._lua._values import (
    Arguments,
    BadArgument,
    Library,
    Mistake,
    as_long,
    kind,
    string,
)

_SHORT = dict(zip(b'"\\/bfnrt', b'"\\/\b\f\n\r\t', strict=True))
_ESCAPED = {bytes([byte]): b"\\%c" % letter for letter, byte in _SHORT.items()}
_NEEDS_ESCAPE = re.compile(rb'["\\/\x00-\x1f\x7f]')
_ESCAPE = re.compile(
    rb'\\(?:["\\/bfnrt]|u(?i:d[89ab][\da-f]{2})\\u(?i:d[c-f][\da-f]{2})|u(?i:(?!d[89a-f])[\da-f]{4}))'
)
_STRING = re.compile(rb'"(?:[^"\\\0]+|%b)*+' % _ESCAPE.pattern)
_NUMBER = re.compile(
    rb"[-+]?(?:0x(?:[\da-f]+\.?[\da-f]*)(?:p[-+]?\d+)?|(?:\d+\.?\d*|(?<=[-+])\.\d+)(?:e[-+]?\d+)?"
    rb"|inf(?:inity)?|nan)",
    re.IGNORECASE,
)
_SPACE = re.compile(rb"[ \t\r\n]*")
_WORD = re.compile(rb"true|false|null")
_PUNCTUATION = {
    **{b"{": "T_OBJ_BEGIN", b"}": "T_OBJ_END", b"[": "T_ARR_BEGIN", b"]": "T_ARR_END"},
    **{b":": "T_COLON", b",": "T_COMMA", b"": "T_END", b"\0": "T_END"},
}


class _Token(NamedTuple):
    name: str
    at: int
    value: Any = None

    def instead_of(self, wanted: str) -> Mistake:
        return Mistake(f"Expected {wanted} but found {self.name} at character {self.at + 1}")


def _quoted(data: bytes) -> bytes:
    return b'"%b"' % _NEEDS_ESCAPE.sub(lambda m: _ESCAPED.get(m[0], b"\\u%04x" % m[0][0]), data)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    if escape[0][1] in _SHORT:
        return bytes([_SHORT[escape[0][1]]])
    return bytes.fromhex(escape[0].replace(b"\\u", b"").decode()).decode("utf-16-be").encode()


class Cjson(Library):
    _precision, _encode_depth, _decode_depth = 14, 1000, 1000
    _sparse: tuple[Any, ...] = (False, 2, 10)
    _encodes_invalid: Any = False
    _decodes_invalid: Any = True
    _keeps_buffer: Any = True

    def encode(self, *args: Any) -> bytes:
        if len(args) != 1:
            raise BadArgument(0, "expected 1 argument")
        try:
            return self._encoded(args[0], 1)
        except RecursionError:  # A table that holds itself: Python's stack ends before the limit.
            raise Mistake(
                f"Cannot serialise, excessive nesting ({self._encode_depth + 1})"
            ) from None

    def decode(self, *args: Any) -> Any:
        if len(args) != 1:
            raise BadArgument(0, "expected 1 argument")
        data = string(args, 0)
        if len(data) > 1 and 0 in data[:2]:
            raise Mistake("JSON parser does not support UTF-16 or UTF-32")
        tokens = self._tokens(data)
        value = self._decoded(next(tokens), tokens, 1)
        if (last := next(tokens)).name != "T_END":
            raise last.instead_of("the end")
        return value

    def encode_number_precision(self, *args: Any) -> int:
        self._precision = self._amount(args, 0, self._precision, 1, 14)
        return self._precision

    def encode_max_depth(self, *args: Any) -> int:
        self._encode_depth = self._amount(args, 0, self._encode_depth, 1)
        return self._encode_depth

    def decode_max_depth(self, *args: Any) -> int:
        self._decode_depth = self._amount(args, 0, self._decode_depth, 1)
        return self._decode_depth

    def encode_sparse_array(self, *args: Any) -> tuple[Any, ...]:
        amounts = (self._amount(args, i, self._sparse[i], 0) for i in (1, 2))
        self._sparse = (_switch(args, self._sparse[0]), *amounts)
        return self._sparse

    def encode_invalid_numbers(self, *args: Any) -> Any:
        as_null = args[:1] == (b"null",)
        self._encodes_invalid = b"null" if as_null else _switch(args, self._encodes_invalid)
        return self._encodes_invalid

    def decode_invalid_numbers(self, *args: Any) -> Any:
        self._decodes_invalid = _switch(args, self._decodes_invalid)
        return self._decodes_invalid

    def encode_keep_buffer(self, *args: Any) -> Any:
        self._keeps_buffer = _switch(args, self._keeps_buffer)
        return self._keeps_buffer

    def _amount(self, args: Arguments, i: int, old: int, low: int, high: int = 2**31 - 1) -> int:
        new = as_long(self._number(args, i)) if i < len(args) and args[i] is not None else old
        if not low <= new <= high:
            raise BadArgument(0, f"expected integer between {low} and {high}")
        return new

    def _encoded(self, value: Any, depth: int) -> bytes:
        match kind(value):
            case "string":
                return _quoted(value)
            case "boolean":
                return b"true" if value else b"false"
            case "nil" | "userdata":
                return b"null"
            case "number" if math.isfinite(value) or self._encodes_invalid is True:
                return b"%.*g" % (self._precision, value)
            case "number" if self._encodes_invalid:
                return b"null"
            case "number":
                raise Mistake("Cannot serialise number: must not be NaN or Inf")
            case "table":
                return self._encoded_table(value, depth)
        raise Mistake(f"Cannot serialise {kind(value)}: type not supported")

    def _encoded_table(self, table: Any, depth: int) -> bytes:
        if depth > self._encode_depth:
            raise Mistake(f"Cannot serialise, excessive nesting ({depth})")
        pairs = list(table.items())
        if pairs and all(type(key) is int and key > 0 for key, _ in pairs):
            items, (converts, ratio, safe) = dict(pairs), self._sparse
            if not ratio or max(items) <= max(len(items) * ratio, safe):
                values = (items.get(i + 1) for i in range(max(items)))
                return b"[%b]" % b",".join([self._encoded(value, depth + 1) for value in values])
            if not converts:
                raise Mistake("Cannot serialise table: excessively sparse array")
        fields = []
        for key, value in pairs:
            if kind(key) not in ("string", "number"):
                raise Mistake(f"Cannot serialise {kind(key)}: table key must be a number or string")
            name = _quoted(key) if isinstance(key, bytes) else b'"%b"' % self._encoded(key, depth)
            fields.append(name + b":" + self._encoded(value, depth + 1))
        return b"{%b}" % b",".join(fields)

    def _tokens(self, data: bytes) -> Iterator[_Token]:
        """Never ends. What is wrong comes as a token whose name says so."""
        end = 0
        while space := _SPACE.match(data, end):
            at = space.end()
            first, end = data[at : at + 1], at + 1
            if first in _PUNCTUATION:
                yield _Token(_PUNCTUATION[first], at)
            elif found := _STRING.match(data, at):
                end = found.end() + 1
                if data[found.end() : end] == b'"':
                    yield _Token("T_STRING", at, _ESCAPE.sub(_unescaped, found[0][1:]))
                elif data[found.end() : end] != b"\\":
                    yield _Token("unexpected end of string", found.end())
                else:
                    which = "unicode " if data[end : end + 1] == b"u" else ""
                    yield _Token(f"invalid {which}escape code", found.end())
            elif found := _WORD.match(data, at):
                end, is_null = found.end(), first == b"n"
                value = self._null if is_null else first == b"t"
                yield _Token("T_NULL" if is_null else "T_BOOLEAN", at, value)
            elif (found := _NUMBER.match(data, at)) and (
                self._decodes_invalid or not re.match(rb"(?i)\+|-?(0[x\d]|inf|nan)", found[0])
            ):
                end, digits = found.end(), found[0].decode().lower()
                yield _Token("T_NUMBER", at, (float.fromhex if "x" in digits else float)(digits))
            else:
                yield _Token("invalid number" if first in b"-+0123456789" else "invalid token", at)

    def _decoded(self, token: _Token, tokens: Iterator[_Token], depth: int) -> Any:
        if token.value is not None:
            return token.value
        if token.name not in ("T_OBJ_BEGIN", "T_ARR_BEGIN"):
            raise token.instead_of("value")
        if depth > self._decode_depth:
            raise Mistake(
                f"Found too many nested data structures ({depth}) at character {token.at + 1}"
            )
        is_object, closing = token.name == "T_OBJ_BEGIN", token.name.replace("BEGIN", "END")
        pairs: list[tuple[Any, Any]] = []
        while (token := next(tokens)).name != closing:
            if pairs:
                if token.name != "T_COMMA":
                    raise token.instead_of(f"comma or {'object' if is_object else 'array'} end")
                token = next(tokens)
            key = len(pairs) + 1
            if is_object:
                if token.name != "T_STRING":
                    raise token.instead_of("object key string")
                if (colon := next(tokens)).name != "T_COLON":
                    raise colon.instead_of("colon")
                key, token = token.value, next(tokens)
            pairs.append((key, self._decoded(token, tokens, depth + 1)))
        return self._table(pairs)


def _switch(args: Arguments, old: Any) -> Any:
    if not args or args[0] is None:
        return old
    if isinstance(args[0], bool):
        return args[0]
    if string(args, 0) not in (b"on", b"off"):
        raise BadArgument(0, f"invalid option '{string(args, 0).decode(errors='replace')}'")
    return args[0] == b"on"
