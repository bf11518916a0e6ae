"""The templates of the trace page and of notebook output."""

from __future__ import annotations

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader


@cache
def _templates() -> Environment:
    templates = Environment(loader=PackageLoader("workbench.pages"), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)
