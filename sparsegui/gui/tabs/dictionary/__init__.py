"""The Dictionary tab."""
