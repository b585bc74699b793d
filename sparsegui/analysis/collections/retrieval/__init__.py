"""Finding the pictures that are most like a query."""
