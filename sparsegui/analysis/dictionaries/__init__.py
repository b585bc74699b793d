"""Learning a dictionary from images, and measuring what a dictionary is like."""
