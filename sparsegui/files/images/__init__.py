"""Image files. `formats` lists them, and one module reads or writes each family."""
