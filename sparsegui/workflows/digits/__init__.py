"""Digits from files to files."""
