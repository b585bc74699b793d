"""Difference images, estimated from compressive measurements of the later frame."""
