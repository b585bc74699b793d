"""The jobs as Python functions, on arrays or files. `sparsegui` exports them."""
