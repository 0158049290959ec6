"""Finding the damage that FFmpeg passes over in silence."""
