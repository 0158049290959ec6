"""Measurements of one frame."""
