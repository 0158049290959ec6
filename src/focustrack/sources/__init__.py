"""Video and photos as upright frames."""
