import sys

from sparsegui.cli import main

sys.exit(main())
