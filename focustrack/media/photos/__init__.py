"""Still pictures, as they are meant to look."""
