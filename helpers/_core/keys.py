"""Key names: ``ks:<kind>:{<tag>}:<part>:...``.

Redis Cluster places a key by the text in its braces, so keys with one tag can meet in a script.
"""


def escape(part: str | int) -> str:
    """Percent-encode the separators, so that ("a:b", "c") and ("a", "b:c") name different keys."""
    text = str(part)
    return text.replace("%", "%25").replace(":", "%3A").replace("{", "%7B").replace("}", "%7D")


def key(kind: str, tag: tuple[str | int, ...], *parts: str | int) -> str:
    return ":".join(["ks", kind, "{" + ":".join(map(escape, tag)) + "}", *map(escape, parts)])
