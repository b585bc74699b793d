"""Finding the digits on a photo or scan."""
