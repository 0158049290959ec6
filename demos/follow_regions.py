"""Print a line whenever the focus changes state or moves to another region.

python demos/follow_regions.py clip.mp4
"""

import sys

import focustrack

last = None
for frame, focus in focustrack.track(sys.argv[1]):
    main = focus.regions[0] if focus.regions else None
    if (now := (focus.shot, focus.state, main and main.id)) != last:
        where = f"region {main.id} at {tuple(main.box)}" if main else "nothing in focus"
        print(f"{frame.time:6.2f} s  shot {focus.shot}  {focus.state:8} {where}")
        last = now
