"""Filling in the templates in `resources/templates`."""

from typing import Any

import jinja2

from resources import FOLDER

_SPACING: dict[str, Any] = {"trim_blocks": True, "lstrip_blocks": True, "keep_trailing_newline": True}


def render(name: str, /, **values: object) -> str:
    """A web page escapes its values. A script must pass each through `literal`."""
    loader, is_page = jinja2.FileSystemLoader(FOLDER / "templates"), name.endswith(".html")
    environment = jinja2.Environment(loader=loader, autoescape=is_page, undefined=jinja2.StrictUndefined, **_SPACING)
    environment.filters["literal"] = repr
    return environment.get_template(name).render(values)
