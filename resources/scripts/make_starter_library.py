"""Build the starter library from the UHCS micrographs (see ../CREDITS.txt).

Run: python resources/scripts/make_starter_library.py FOLDER
"""

import sys
from dataclasses import replace
from pathlib import Path

from sparsegui.saved import kinds
from sparsegui.saved.kinds import STARTER_FILE
from sparsegui.workflows.metal.libraries import library_from

ABOUT = (
    "SEM micrographs of ultra-high-carbon steel, as statistics without pictures. It knows no other "
    "material and no light micrographs. From UHCSDB, by Hecht, DeCost, Francis, Holm, Picard and "
    "Webler (CC BY 3.0 US)."
)

if __name__ == "__main__":
    library, notes = library_from(Path(sys.argv[1]))
    references = tuple(replace(each, path=None, picture=b"") for each in library.references)
    kinds.LIBRARY.save(STARTER_FILE, replace(library, references=references, about=ABOUT))
    print(*notes, sep="\n")
