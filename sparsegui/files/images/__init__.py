"""Image files. One module reads and writes each family of formats."""
