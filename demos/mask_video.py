"""Write a feathered mask and a spotlit copy of a clip, with its rate, timecode and sound.

python demos/mask_video.py clip.mp4 mask.mov spotlight.mp4
"""

import sys

import focustrack

source, mask, overlay = sys.argv[1:]
with focustrack.Video(source) as video:
    print(f"{video.size[0]}x{video.size[1]} at {video.rate} fps, about {video.frame_count} frames")
    with focustrack.Writer(video, mask=mask, feather=4, overlay=overlay, style="spotlight") as writer:
        for frame, focus in focustrack.track(video):
            writer.write(frame, focus)
