"""Drawn micrographs to train the grain network on."""
