"""Forms: a template names their fields once, and each page is laid on it."""
