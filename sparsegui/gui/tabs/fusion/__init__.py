"""The Fusion tab."""
