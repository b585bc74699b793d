"""The window. The only package that imports Qt."""

import os

os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"  # even where another binding is installed too
