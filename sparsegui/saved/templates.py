"""A form's template in a file."""

from dataclasses import asdict

import numpy as np

from sparsegui.analysis.digits.form.rules import wiped
from sparsegui.analysis.digits.form.template import FormField, Template
from sparsegui.saved.container import Container, Packed
from sparsegui.saved.places import Places
from sparsegui.saved.values import shaped, typed


def pack(template: Template, _: Places) -> Packed:
    return {"picture": wiped(template).picture}, {"fields": [*map(asdict, template.fields)]}, {}


def unpack(saved: Container, *_: object) -> Template:
    picture, fields = (
        saved.arrays["picture"],
        typed(tuple[FormField, ...], saved.settings["fields"]),
    )
    return Template(shaped(picture, np.uint8, *picture.shape), fields)
