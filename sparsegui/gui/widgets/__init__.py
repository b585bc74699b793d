"""Views that every tab reuses."""
