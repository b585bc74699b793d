"""Grains: finding them without painting, and measuring them."""
