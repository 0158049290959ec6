"""Where a narrower crop should stand, frame by frame, to hold what is in focus."""
