"""Exposure brackets: knowing one, aligning it, finding what moved, and blending it."""
