"""An instrument's calibration in a file that we write, where the format has no field for it.

A resolution tag cannot say that it is more than a printer's, and has a limited range.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from html import escape, unescape

from sparsegui.imaging.image import Tags, is_plausible

PNG_CHUNK = b"iTXtXML:com.adobe.xmp\0\0\0\0\0"
PACKET = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:sparsegui="urn:sparsegui:" sparsegui:image="{}"/>'
    "</rdf:RDF></x:xmpmeta>"
)


def packet(tags: Tags, shape: Sequence[int]) -> bytes | None:
    facts = {
        "pixel_size_um": tags.calibrated and tags.pixel_size,
        "plane_step_um": tags.plane_step,
        "modality": tags.modality,
        "unit": tags.unit,
        "window": tags.window,
    }
    if not (known := {name: each for name, each in facts.items() if each}):
        return None
    return PACKET.format(escape(json.dumps(known | {"shape": shape[:2]}))).encode()


def described(tags: Tags, xmp: object, shape: Sequence[int]) -> Tags:
    """An editor keeps the packet when it resizes a picture, so it counts only at its own size."""
    found = isinstance(xmp, bytes) and re.search(rb'sparsegui:image="([^"]*)"', xmp)
    with suppress(ValueError, TypeError, LookupError, OverflowError):
        if found and (facts := json.loads(unescape(found[1].decode())))["shape"] == [*shape[:2]]:
            across, down = map(float, facts.get("pixel_size_um", (0, 0)))
            black, white = map(float, facts.get("window", (0, 0)))
            step = float(facts.get("plane_step_um", 0))
            return replace(
                tags.sized((across, down)),
                plane_step=step if is_plausible(step) else None,
                window=(black, white) if black < white else None,
                modality=str(facts.get("modality", "")) or None,
                unit=str(facts.get("unit", "")) or None,
            )
    return tags
