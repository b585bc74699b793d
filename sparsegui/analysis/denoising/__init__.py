"""Denoising: an image and its noise level in, the image without the noise out."""
