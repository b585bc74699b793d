"""Clean scenes and simulated sensors, for the networks that denoise."""
