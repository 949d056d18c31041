"""Filling in the templates in `resources/templates`."""

import jinja2

from resources import FOLDER


def render(name: str, /, **values: object) -> str:
    """A web page escapes its values. A script must pass each through `literal`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["literal"] = repr
    return environment.get_template(name).render(values)
