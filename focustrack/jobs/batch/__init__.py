"""Checking every clip under a folder."""
