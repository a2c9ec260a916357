"""Sphinx settings. build.py gathers the sources and runs Sphinx."""

from collections.abc import Iterator
from typing import Any, ClassVar

from ipython_pygments_lexers import IPython3Lexer
from pygments import token  # type: ignore[import-untyped]
from pygments.lexer import RegexLexer  # type: ignore[import-untyped]
from sphinx.application import Sphinx

project = html_title = "Keeping Score"
author = copyright = "The Keeping Score authors"

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode"]
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = ["tables.js"]
html_copy_source = False

myst_heading_anchors = 3
# The saved outputs are the ones that the tests prove.
nb_execution_mode = "off"
# No kernel runs here, so a widget shows its still picture; a plot's HTML carries its alt text.
nb_mime_priority_overrides = [
    ("html", "application/vnd.jupyter.widget-view+json", None),
    ("html", "text/html", 0),
]

autodoc_member_order = "bysource"
autodoc_default_options = {"members": True, "inherited-members": "tuple,Exception,dict,list"}
autodoc_typehints = "signature"
autodoc_preserve_defaults = True


class RedisLexer(RegexLexer):
    """A ``%%redis`` cell: each line is a command and its arguments."""

    tokens: ClassVar = {
        "root": [
            (r"%%redis.*", token.Operator),
            (r"^#.*|# .*", token.Comment),
            (r"^[A-Za-z]+", token.Keyword),
            (r'"(\\.|[^"\\])*"', token.String),
            (r"[-+(#]?(\d[\d.]*|inf)(?!\S)", token.Number),
            (r"\S+|\s", token.Text),
        ]
    }


class CellLexer(IPython3Lexer):
    """IPython's lexer would read a ``%%redis`` cell as Python."""

    def get_tokens_unprocessed(self, text: str) -> Iterator[Any]:
        if text.startswith("%%redis"):
            return RedisLexer().get_tokens_unprocessed(text)
        return super().get_tokens_unprocessed(text)


def skip_tuple_fields(app: Sphinx, what: str, name: str, member: object, *_: object) -> bool | None:
    """A named tuple's signature shows its fields, whose own docstrings give only their numbers."""
    return str(member.__doc__).startswith("Alias for field number") or None


def setup(app: Sphinx) -> None:
    app.add_lexer("ipython3", CellLexer)
    app.add_lexer("redis", RedisLexer)
    app.connect("autodoc-skip-member", skip_tuple_fields)
