"""One tab a job. A tab wires widgets to a job and holds no numerics."""
