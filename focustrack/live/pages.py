"""The pages' files. Styles and scripts go inline, as a separate request would need the token too."""

import re
from importlib.resources import files


def page(name: str) -> str:
    folder = files(__package__) / "page"
    html = (folder / name).read_text("utf-8")
    return re.sub(r"/\* (\w+\.(?:css|js)) \*/", lambda part: (folder / part[1]).read_text("utf-8"), html)
