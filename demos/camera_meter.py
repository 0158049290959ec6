"""Print how sharp the first camera's picture is, for some seconds.

python demos/camera_meter.py 10
"""

import sys

import focustrack

with focustrack.Camera() as camera:
    for frame, focus in focustrack.track(camera):
        print(f"{frame.time:5.2f} s  {focus.state:8}", "#" * round(10 * (focus.blur or 0)))
        if frame.time > float(sys.argv[1]):
            break
