"""Area fractions, particles and grain size, from phase maps."""
