"""Classifying, selecting features, searching and clustering."""
