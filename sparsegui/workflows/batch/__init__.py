"""One job over whole folders: planned, run in a pool, and taken up where it stopped."""
