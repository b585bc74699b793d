"""Recognising microstructures, mapping their phases, and measuring them."""
