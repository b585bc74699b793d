"""The one rule on what may be replaced or removed."""

import os

import pytest

from sparsegui.errors import InputError
from sparsegui.files.outputs import Guard


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "source.png").write_text("pixels")
    return path


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_source_is_never_touched_under_any_name(source, tmp_path, link):
    link(source, alias := tmp_path / "alias.png")
    (made := tmp_path / "made.png").write_text("result")
    for given, target in ((source, alias), (alias, source), (source, source)):
        guard = Guard([given], overwrite=True)
        with pytest.raises(InputError, match="one of the source files"):
            guard.move(made, target, ours=True)
        with pytest.raises(InputError, match="one of the source files"):
            guard.remove_ours(target)
    assert source.read_text() == alias.read_text() == "pixels"


def test_another_file_is_replaced_only_if_it_is_ours_or_by_leave(source, tmp_path):
    assert Guard([]).in_the_way(source, tmp_path / "new.png") == [source]
    assert Guard([]).in_the_way(source, ours=True) == Guard([], True).in_the_way(source) == []
    with pytest.raises(InputError, match="already exists; ask first"):
        Guard([], advice="ask first").check(source)


def test_two_outputs_may_not_be_one_file(tmp_path):
    with pytest.raises(InputError, match="same name"):
        Guard([], overwrite=True).check(tmp_path / "a.csv", tmp_path / "b" / ".." / "a.csv")
