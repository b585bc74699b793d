"""Giving every pixel a phase, from a few painted strokes or from label images."""
