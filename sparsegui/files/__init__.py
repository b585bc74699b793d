"""Reading and writing: images, their tags, tables and the saved-file container."""
