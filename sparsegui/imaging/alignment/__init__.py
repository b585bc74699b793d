"""Finding how two pictures lie on each other, and resampling one onto the other."""
