"""Finding how sources lie on each other: a shift, a turn and a scale."""
