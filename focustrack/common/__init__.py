"""What every layer may use. Nothing here loads NumPy, so the command line starts at once."""
