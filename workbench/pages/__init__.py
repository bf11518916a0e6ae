"""Every HTML page: the trace page, the reports and a notebook's output.

A template escapes each value, so that text from a grammar or a corpus stays text.
"""

from __future__ import annotations

import base64
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader


def number(value: Any) -> str:
    """
    >>> number(12000), number(0.5), number(12.34), number("text")
    ('12,000', '0.5000', '12.3', 'text')
    """
    if not isinstance(value, int | float):
        return str(value)
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{4 if abs(value) <= 1 else 1}f}"


def _svg_address(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


@cache
def _templates() -> Environment:
    templates = Environment(loader=PackageLoader("workbench.pages"), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters |= {"number": number, "svg_address": _svg_address}
    return templates


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)
