import sys

from sparsegui.cli import run

sys.exit(run())
