"""What carries from frame to frame."""
