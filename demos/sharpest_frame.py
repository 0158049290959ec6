"""Save what is in focus in the sharpest frame of a clip, on a transparent ground.

python demos/sharpest_frame.py clip.mp4 still.png
"""

import sys

import numpy as np
from PIL import Image

import focustrack

in_focus = ((frame, focus) for frame, focus in focustrack.track(sys.argv[1]) if focus.coverage)
frame, focus = min(in_focus, key=lambda pair: pair[1].blur or np.inf)
with open(sys.argv[2], "xb") as file:
    Image.fromarray(np.dstack([frame.rgb, focus.mask * np.uint8(255)])).save(file, "PNG")
print(f"Frame {frame.index}, with a blur of {focus.blur:.2f} pixels")
