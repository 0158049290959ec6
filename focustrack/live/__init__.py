"""The focus monitor in the browser."""
