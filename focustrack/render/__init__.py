"""Views of a frame and its focus."""
