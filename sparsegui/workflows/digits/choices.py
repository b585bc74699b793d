"""All that a page's reading depends on."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from sparsegui.analysis.digits.form.template import Template
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.errors import InputError
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.fingerprints import fingerprint
from sparsegui.lazy import deferred
from sparsegui.saved.kinds import TEMPLATE, bundled_digit_model

_wiped = deferred("sparsegui.analysis.digits.form.rules:wiped")


@dataclass(frozen=True)
class PageChoices:
    """Without the user's `own` model, the bundled one is used. A template overrules a region."""

    own: DigitModel | None = None
    settings: PageSettings = field(default_factory=PageSettings)
    region: Region | None = None
    template: Template | None = None

    @property
    def model(self) -> DigitModel:
        return self.own or bundled_digit_model()

    def provenance(self, sources: Iterable[Mapping[str, Any]]) -> Provenance:
        chosen = {"model": self.model.fingerprint, "region": self.region and asdict(self.region)}
        form = {"template": fingerprint(_wiped(self.template))} if self.template else {}
        return provenance_of("digits", self.settings.record() | chosen | form, sources)


def open_template(path: Path) -> Template:
    """Open a saved template, which must have fields to read."""
    if not (template := TEMPLATE.load(path)).fields:
        raise InputError(f"{path}: this template has no fields yet.")
    return template
