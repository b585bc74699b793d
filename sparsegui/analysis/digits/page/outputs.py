"""What the two networks' outputs mean."""

from sparsegui.analysis.digits.page.entries import EntryKind

# The finder's planes, at half the page's size: the odds of each kind of entry come first.
OCTAVES, ANGLE, ACROSS, DOWN, WRITING = range(len(EntryKind), len(EntryKind) + 5)
FINDER_OUTPUTS = WRITING + 4  # the last are the four pixels of a cell
USUAL_HEIGHT = 15  # pixels, from which the octaves count
CORE, INSET = 0.24, 0.2  # digit heights: half the height of an entry's core; and off each end

# The reader's, for every second column of a strip: the odds of no symbol and of each come first.
WORD, STRUCK = "w", "x"
ALPHABET = " 0123456789.,-+/:" + WORD + STRUCK
POSES = slice(len(ALPHABET), len(ALPHABET) + 4)  # upright, upside down, and mirrored both ways
EDGES = slice(POSES.stop, POSES.stop + 4)  # of the nearest symbol, from there, in digit heights
READER_OUTPUTS, FRAME = EDGES.stop, 2
