"""Metrics, and rendered scenes with exact truth."""
