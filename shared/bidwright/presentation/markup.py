"""Builds HTML in which all text is escaped, unless it was itself built here."""

from base64 import b64encode
from hashlib import sha256

from markupsafe import Markup, escape

from bidwright.presentation.figures import plain


def tag(name: str, /, *children: str | None, **attributes: object) -> Markup:
    """An HTML element. `class_` is written class, and `aria_label` aria-label. Empty attributes are left out."""
    opening = name
    for key, value in attributes.items():
        if value is not None and value != "":
            opening += f' {key.rstrip("_").replace("_", "-")}="{escape(plain(value))}"'
    return Markup(f"<{opening}>{joined(*children)}</{name}>")


def joined(*children: str | None) -> Markup:
    return Markup("".join([each if isinstance(each, Markup) else escape(plain(each)) for each in children if each]))


def small(text: str) -> Markup | None:
    return tag("small", text) if text else None


def content_policy(style: str, script: str = "") -> str:
    """A Content-Security-Policy under which nothing may load or run but this style and this script."""

    def source(text: str) -> str:
        return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'" if text else "'none'"

    return f"default-src 'none'; base-uri 'none'; img-src data:; style-src {source(style)}; script-src {source(script)}"
