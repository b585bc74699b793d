"""Pan-sharpening: coarse bands get the detail of a fine one, and keep their values."""
