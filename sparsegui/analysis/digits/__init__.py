"""Reading handwritten digits: alone, and on pages."""
