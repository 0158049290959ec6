"""Draw focus peaking inside an OpenCV loop, and save the last frame.

python demos/opencv_loop.py clip.mp4 peaking.png
"""

import sys

import cv2

import focustrack

capture, tracker = cv2.VideoCapture(sys.argv[1]), focustrack.Tracker()
while (picture := capture.read()[1]) is not None:
    focus = tracker.update(picture, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, bgr=True)
    drawn = focustrack.draw(picture, focus, "peaking", bgr=True)
cv2.imwrite(sys.argv[2], drawn)
print(f"The last frame is {focus.state}")
