"""All of PyAV and Pillow, in and out."""
