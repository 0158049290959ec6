"""Cameras, through FFmpeg's capture devices. Each system has a module that says what is plugged in and on offer."""
