from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def notices_of(recipes: Path, tmp_path: Path):
    """For a site that holds Qt and one more wheel, which has these files and this licence."""

    def make(files: dict[str, bytes], licence: str = "MIT") -> str:
        wheels = {
            "shiboken6": ("LGPL-3.0-only OR GPL-3.0-only", {"qt.py": b""}),
            "other": (licence, files | {"LICENSE": b"Its terms."}),
        }
        for name, (terms, contents) in wheels.items():
            about = f"Name: {name}\nVersion: 1\nLicense: {terms}\n".encode()
            record = {"METADATA": about, "RECORD": "\n".join(contents).encode()}
            contents = contents | {f"{name}-1.dist-info/{at}": record[at] for at in record}
            for file, content in contents.items():
                (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / file).write_bytes(content)
        return import_module("notices").notices(tmp_path.rglob("*"), [tmp_path], tmp_path)

    return make


def test_a_licence_among_the_resources_is_in_the_notices(notices_of) -> None:
    text = notices_of({"sparsegui/resources/icons/LICENSE": b"The icons' terms."})
    assert f"resources: icons/LICENSE\n{'=' * 78}\n\nThe icons' terms." in text


def test_a_library_under_the_lgpl_gets_a_pointer_to_its_own_version(notices_of) -> None:
    assert "libheif, tag v1.23.4." in notices_of({"libheif-7a.so.1": b"\0" + b"1.23.4\0"})


@pytest.mark.parametrize(
    ("files", "licence"),
    [
        ({"libx264.164.dylib": b""}, "MIT"),
        ({"libavcodec-e8.so.63": b"libavcodec license: GPL version 3 or later"}, "MIT"),
        ({}, "GPL-3.0-or-later"),
        ({}, "EUPL-1.2"),
    ],
)
def test_the_gpl_and_the_eupl_stop_a_build(notices_of, files, licence) -> None:
    with pytest.raises(SystemExit, match="may not ship"):
        notices_of(files, licence)
