"""Sorting pictures or table rows into groups, without labels."""
