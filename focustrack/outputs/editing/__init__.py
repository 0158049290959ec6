"""The files that editing programs read."""
