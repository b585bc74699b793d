"""Image fusion: several images of one scene in, one that keeps the best of each out."""
