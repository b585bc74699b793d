"""Metallography from files to files."""
