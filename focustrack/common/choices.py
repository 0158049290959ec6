"""The names of the methods and views. Kept apart so that the command line starts without NumPy."""

from enum import StrEnum


class Method(StrEnum):
    GUIDED = "guided"
    ENSEMBLE = "ensemble"
    GRAPHCUT = "graphcut"
    DENSITY = "density"


class Quality(StrEnum):
    FAST = "fast"
    BEST = "best"


class Style(StrEnum):
    TINT = "tint"
    SPOTLIGHT = "spotlight"
    PEAKING = "peaking"
    HEATMAP = "heatmap"
    MASK = "mask"


class Backdrop(StrEnum):
    COLOUR = "colour"
    MONO = "mono"
    BLACK = "black"


class Colour(StrEnum):
    RED = "red"
    GREEN = "green"
    BLUE = "blue"
    YELLOW = "yellow"
    WHITE = "white"
