"""The engine: patches, solvers, dictionaries and learners. One signal or atom is one row."""
