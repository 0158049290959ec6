import subprocess
import sys


def test_the_command_line_starts_without_the_heavy_libraries():
    program = "import sys, focustrack.cli; print({'numpy', 'cv2', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
