"""List where a clip loses focus, and where the focus is pulled.

python demos/list_events.py clip.mp4
"""

import sys

import focustrack

finder = focustrack.EventFinder()
for frame, focus in focustrack.track(sys.argv[1]):
    finder.add(frame, focus)
events = finder.events()
print(f"{len(events)} events")
for event in events:
    print(f"{event.kind:5} frames {event.first_frame} to {event.last_frame}, from {event.start:.2f} s")
