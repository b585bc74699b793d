"""How each tab's state lies in the file. This is the format: change it only with a migration."""

from typing import Any, Protocol

from sparsegui.workflows.project.layout import (
    batch,
    change,
    collections,
    denoise,
    dictionary,
    digits,
    fusion,
    metal,
)
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker


class Layout(Protocol):
    def pack_state(self, state: Any, pack: Packer) -> Json: ...

    def unpack_state(self, saved: Json, unpack: Unpacker) -> Any: ...


LAYOUTS: dict[str, Layout] = {
    "fusion": fusion,
    "metal": metal,
    "digits": digits,
    "dictionary": dictionary,
    "denoise": denoise,
    "collections": collections,
    "change": change,
    "batch": batch,
}
