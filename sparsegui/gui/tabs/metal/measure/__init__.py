"""The Measure step: a question, the picture with what was found, and the figures."""
