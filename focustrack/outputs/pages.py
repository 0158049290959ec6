"""Self-contained HTML pages from the templates beside this file."""

import base64
from pathlib import Path

import jinja2

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("focustrack.outputs"),
    autoescape=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_templates.filters["inline"] = lambda jpeg: "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
_templates.filters["pixels"] = lambda blur: "no edges" if blur is None else f"{blur:.1f} px"


def write_page(template: str, path: Path, **values: object) -> None:
    path.write_text(_templates.get_template(template).render(values), encoding="utf-8", errors="replace")
