"""Encoding, and giving files their names only when they are whole."""
