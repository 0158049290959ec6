"""Self-contained HTML pages from the templates beside this file."""

import base64
from functools import cache
from pathlib import Path

import jinja2

from focustrack.analysis.events.timeline import NAMES


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    templates.filters["inline"] = lambda jpeg: "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
    templates.filters["pixels"] = lambda blur: "no edges" if blur is None else f"{blur:.1f} px"
    templates.globals["NAMES"] = NAMES
    return templates


def write_page(template: str, path: Path, **values: object) -> None:
    path.write_text(_templates().get_template(template).render(values), encoding="utf-8", errors="replace")
