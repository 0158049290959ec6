"""What happened to the focus in a whole clip."""
