import re
import subprocess
import sys
from pathlib import Path

import focustrack

# Each part may import only from those before it.
ORDER = [
    *("errors", "choices", "threads", "sequences", "timecode", "pixels", "model", "sources", "cues", "segmenters"),
    *("tracking", "api", "similarity", "render", "writers", "review", "evaluation", "pipeline", "photo_job"),
    *("batch", "live", "cli", "__init__", "__main__"),
]


def test_imports_point_one_way():
    package = Path(focustrack.__file__).parent
    for file in package.rglob("*.py"):
        part = file.relative_to(package).parts[0].removesuffix(".py")
        imported = set(re.findall(r"from focustrack\.(\w+)", file.read_text("utf-8")))
        assert imported <= set(ORDER[: ORDER.index(part) + 1]), file


def test_the_command_line_starts_without_the_heavy_libraries():
    program = "import sys, focustrack.cli; print({'numpy', 'cv2', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
