"""Thermal results: saving them and their temperatures, and one range for a batch."""
