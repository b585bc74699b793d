"""The image model, and the plain measurements and filters that the jobs share."""

# The fusion paper's μ1, on a 0–255 scale, and μ2. Here, so that settings need not import OpenCV.
SMOOTH_VARIANCE = 13.0
EDGE_COHERENCE = 0.75
