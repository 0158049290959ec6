"""Cuts, flashes, dissolves and fades."""
