import subprocess
import sys


def test_the_command_line_starts_without_the_heavy_libraries():
    program = "import sys, focustrack.cli; print({'numpy', 'cv2', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_importing_changes_nothing_in_the_process():
    program = """
import importlib, logging, os, pkgutil, signal, threading, warnings
import av, cv2, scipy.ndimage, scipy.sparse.csgraph, skimage.morphology, tifffile, uvicorn, PIL.Image, pillow_heif
def state():
    loggers = {name: logging.getLogger(name).level for name in ("tifffile", "libav")}
    signals = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    return dict(os.environ), warnings.filters[:], loggers, signals, threading.active_count(), "HEIF" in PIL.Image.OPEN
before = state()
import focustrack
names = [module.name for module in pkgutil.walk_packages(focustrack.__path__, "focustrack.")]
modules = [importlib.import_module(name) for name in names]
print(len(modules) > 100, state() == before, all(getattr(focustrack, name) for name in focustrack.__all__))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True True True\n"
