"""Drawn pages of numbers, on which the finder and the line reader are trained."""
