"""The jobs that the start page offers, in the user's words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Offer:
    """It leads to a `tab`, and within that to the `step` of this title."""

    title: str
    about: str
    symbol: str
    tab: str
    step: str = ""
    sample: str = "try_sample"  # the tab's method


OFFERS = [
    Offer("Get it all in focus", "One sharp picture from a focus stack.", "focus", "fusion"),
    Offer(
        "Merge exposures or sensors",
        "Brackets, a thermal image with its photo, or a satellite's bands.",
        "thermometer",
        "fusion",
        sample="try_thermal_sample",
    ),
    Offer(
        "Remove noise",
        "From a camera's, microscope's or scanner's pictures.",
        "sparkles",
        "denoise",
    ),
    Offer(
        "Measure a micrograph",
        "Grain size, phases, pores, graphite or a layer, with a report.",
        "microscope",
        "metal",
        "Measure",
    ),
    Offer(
        "Name a microstructure",
        "By comparing it with a library of references.",
        "scan-search",
        "metal",
        "Recognise",
    ),
    Offer(
        "Read handwritten numbers",
        "Photos of tables and forms into a spreadsheet.",
        "pencil-line",
        "digits",
        "Pages",
    ),
    Offer(
        "Find what changed",
        "Between two photos of one scene or part.",
        "git-compare-arrows",
        "change",
        "Compare",
    ),
    Offer(
        "Sort pictures or table rows",
        "Into your own classes, or into groups that it finds.",
        "tags",
        "collections",
        "Classify",
    ),
    Offer(
        "Find similar pictures",
        "Find those in a folder that look like yours.",
        "search",
        "collections",
        "Search",
    ),
    Offer("Overlay two medical scans", "CT, MR or PET, slice by slice.", "box", "volumes"),
    Offer(
        "Explore a dictionary",
        "See the small patterns that build a picture, and fill scratches.",
        "layout-grid",
        "dictionary",
    ),
    Offer(
        "Do a whole folder",
        "Fuse, denoise, measure or read every picture in it.",
        "folders",
        "batch",
    ),
]
