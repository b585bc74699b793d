"""Naming the microstructure in a micrograph, from a library of references."""
