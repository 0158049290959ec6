"""What needs more than one frame."""
