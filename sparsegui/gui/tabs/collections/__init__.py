"""The Collections tab."""
