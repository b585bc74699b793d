"""Ranking the columns of a table, or the pixels of pictures, by what they tell of classes."""
