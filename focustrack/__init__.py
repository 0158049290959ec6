"""Find what is in focus in video and follow it over time."""

import lazy_loader

# The names are those of __init__.pyi. They load on first use, so that `--help` does not wait for NumPy and OpenCV.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
