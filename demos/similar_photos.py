"""Rank photos by the colours of their in-focus region, beside the ranking by the whole picture.

python demos/similar_photos.py query.jpg other.jpg another.jpg

With no arguments it renders three subjects before three backdrops, and asks for the first.
"""

import sys
from pathlib import Path

import focustrack
from focustrack.evaluation.scenes import Shot, Subject, photo, render
from focustrack.media.photos.read import read_photo

photos = {name: read_photo(Path(name)) for name in sys.argv[1:]} or {
    f"{subject} before {backdrop}": next(
        render([Shot(photo(backdrop), 0.04, [Subject(photo(subject), 0.0, (0.5, 0.5))], focus=[(0, 0.0)])])
    )[0]
    for subject in ("chelsea", "astronaut", "camera")
    for backdrop in ("rocket", "brick", "coffee")
}
name = next(iter(photos))
query = photos.pop(name)
rankings = [focustrack.rank_by_colour(query, photos, in_focus=in_focus) for in_focus in (True, False)]
print(f"Nearest to {name}\n\n{'By the region in focus':42}By the whole picture")
for row in zip(*rankings, strict=True):
    print("".join(f"{distance:.2f}  {other:36}" for other, distance in row).rstrip())
