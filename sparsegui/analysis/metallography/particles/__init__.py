"""Particles, graphite and phases that are found by their brightness, with no strokes."""
