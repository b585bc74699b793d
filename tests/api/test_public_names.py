import inspect
import re
import typing

import numpy as np
import PIL.Image
import tifffile

import sparsegui
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.bundled import manual_page
from tests.change.test_comparing import PHOTO, painted
from tests.handwriting import on_paper, tabled
from tests.micrographs import class_folders, discs, photographed, saved
from tests.scenes import focus_pair
from tests.tessellations import cells, etched

PAGE = manual_page("python").read_text("utf-8")
PUBLIC = {name: getattr(sparsegui, name) for name in dir(sparsegui) if name != "__version__"}


def test_every_name_is_in_the_manual_and_every_result_has_a_public_type():
    assert [name for name in PUBLIC if not re.search(rf"`(sparsegui\.)?{name}\b", PAGE)] == []
    for function in filter(inspect.isfunction, PUBLIC.values()):
        result = inspect.get_annotations(function)["return"]
        (result,) = typing.get_args(result) or [result]
        assert result is None or getattr(result, "__name__", result) in PUBLIC
        assert function.__doc__


def test_the_manual_s_signatures_have_the_functions_defaults():
    headings = " ".join(re.findall(r"^## (.*)", PAGE, re.MULTILINE))
    found = re.findall(r"`(\w+)\((.*?)\)`", headings)
    assert {name for name, _ in found} == {at for at in PUBLIC if inspect.isfunction(PUBLIC[at])}
    for name, listed in found:
        own = inspect.signature(PUBLIC[name]).parameters
        for keyword, default in re.findall(r"(\w+)=([^,]+)", listed):
            assert own[keyword].default == eval(default), (name, keyword)


def test_the_typed_keywords_of_fuse_are_its_settings():
    settings, own = typing.get_type_hints(FusionSettings), inspect.signature(sparsegui.fuse)
    keywords = {name: kind for name, kind in settings.items() if name not in own.parameters}
    assert typing.get_type_hints(sparsegui.FusionKeywords) == keywords


def test_the_manual_s_examples_run(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    irons = [photographed(discs(14, (128, 160), seed)) for seed in (0, 1)]
    pictures = [*focus_pair(PHOTO), PHOTO, painted(), etched(cells(30, (160, 200))), *irons]
    names = [
        "near.jpg",
        "far.jpg",
        "before.png",
        "after.png",
        "grains.png",
        "iron 1.png",
        "iron 2.png",
    ]
    for name, pixels in zip(names, pictures, strict=True):
        saved(tmp_path / name, pixels)
    tifffile.imwrite("cells.tif", np.stack(irons), imagej=True, metadata={"axes": "ZYX"})
    PIL.Image.fromarray(on_paper(tabled([["12", "3.5"], ["460", "98"]]))).save("scan.pdf")
    run("metal", "train", class_folders(tmp_path / "classes", each=2), "-o", "steels.sgmodel")
    made = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, made)
    assert made["table"].texts == [["12", "3.5"], ["460", "98"]]
    assert np.array_equal(made["first_channel"], irons[1])
    assert np.mean(made["labels"] == made["classes"][1::2]) > 0.9
