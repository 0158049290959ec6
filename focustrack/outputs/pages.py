"""Self-contained HTML pages from the templates beside this file."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2

from focustrack.analysis.events.timeline import NAMES


def _inline(content: bytes, kind: str = "image/jpeg") -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    templates.filters["inline"] = _inline
    templates.filters["pixels"] = lambda blur: "no edges" if blur is None else f"{blur:.1f} px"
    templates.globals["NAMES"] = NAMES
    return templates


def write_page(template: str, path: Path, script: str = "", **values: object) -> None:
    """`script` names the only one that the page may run."""
    code = (files(__package__) / "templates" / script).read_text("utf-8") if script else ""
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    page = _templates().get_template(template).render(values, script=code, script_digest=digest)
    path.write_text(page, encoding="utf-8", errors="replace")
