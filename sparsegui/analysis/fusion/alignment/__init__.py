"""Placing all the sources of a fusion on one grid."""
