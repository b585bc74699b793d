"""Projects: the whole workbench in one file."""

from pathlib import Path
from typing import NewType

ResultsFolder = NewType("ResultsFolder", Path)
"""In a tab's state, a folder to write to. It moves with the project even if it is not there yet."""
