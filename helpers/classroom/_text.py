"""Keeping people's text harmless in file names, spreadsheets and terminals."""

import re

_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def printable(text: str) -> str:
    """One line, with no control character and nothing that UTF-8 cannot hold."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def safe_file_name(text: str) -> str:
    name = re.sub(r"[^\w-]+", "_", text).strip("_-")[:50] or "unnamed"
    return f"{name}_" if _RESERVED_ON_WINDOWS.fullmatch(name) else name


def spreadsheet_text(text: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits cells at semicolons."""
    return re.sub(r"(^|;)(?=[ \"]*[=+\-@])", r"\1'", printable(text))
