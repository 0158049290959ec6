"""Rank photos by the colours of their in-focus region, beside the ranking by the whole picture.

python demos/similar_photos.py query.jpg other.jpg another.jpg
"""

import sys

import focustrack

query = focustrack.read_photo(sys.argv[1])
photos = {name: focustrack.read_photo(name) for name in sys.argv[2:]}
rankings = [focustrack.rank_by_colour(query, photos, in_focus=in_focus) for in_focus in (True, False)]
print(f"{'By the region in focus':42}By the whole picture")
for row in zip(*rankings, strict=True):
    print("".join(f"{distance:.2f}  {other:36}" for other, distance in row).rstrip())
