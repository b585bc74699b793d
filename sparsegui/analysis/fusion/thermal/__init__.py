"""A thermal image beside a photograph: telling which is which, showing it, and measuring it."""
