import json
from dataclasses import replace

import numpy as np
import pytest
from skimage import data

from sparsegui import InputError, read_image
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.analysis.metallography.recognition.coders import direction_weights
from sparsegui.analysis.metallography.recognition.descriptors import QUERY_ZOOMS, describe
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.analysis.metallography.recognition.recogniser import Recogniser
from sparsegui.analysis.metallography.recognition.validation import validate_library
from sparsegui.imaging.image import Image
from sparsegui.saved import kinds
from sparsegui.saved.kinds import starter_library
from sparsegui.workflows.metal.libraries import library_from, with_specimens
from tests.micrographs import class_folders, micrograph, saved, texture

KINDS = ("dots", "stripes", "veins")


def described(pixels):
    return describe(micrograph(pixels), QUERY_ZOOMS)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return library_from(class_folders(tmp_path_factory.mktemp("classes")))[0]


@pytest.mark.parametrize("shape", [(128, 128), (150, 333), (700, 500)])
@pytest.mark.parametrize("kind", KINDS)
def test_a_texture_is_known_at_any_size_angle_and_exposure(library, kind, shape):
    found = Recogniser(library).recognise(described(texture(kind, 50, shape) // 2 + 90))
    assert (found.label, found.verdict, found.nearest[0][0].label) == (kind, "sure", kind)
    by_class = np.bincount(found.decision.atom_classes, found.decision.coefficients)
    assert by_class.argmax() == KINDS.index(kind)


def test_the_paper_s_form_rebuilds_a_reference_from_its_own_atom(library):
    found = Recogniser(library, "paper").recognise(library.references[4].description)
    assert np.allclose(found.decision.coefficients, np.eye(9)[4], atol=1e-3)
    assert found.decision.residuals[1] < 1e-2


def test_direction_weights_are_variance_ratios_over_their_mean():
    classes, within = np.array([0, 0, 1, 1]), np.array([[-1.0], [1], [-1], [1]])
    dictionaries = [within + gap * classes[:, None] for gap in (2, 6)]
    assert direction_weights(dictionaries, classes) == pytest.approx([0.2, 1.8])


def test_two_classes_of_one_texture_make_it_uncertain(library):
    twins = [replace(each, label="spots", path=None) for each in library.of_class("dots")]
    found = Recogniser(Library().with_references([*library.references, *twins])).recognise(
        described(texture("dots", 50))
    )
    assert str(found) in ("uncertain: dots or spots", "uncertain: spots or dots")


@pytest.mark.parametrize("photo", ["chelsea", "astronaut", "coffee"])
def test_a_photograph_is_unlike_anything(library, photo):
    description = describe(prepare_micrograph(Image(getattr(data, photo)()), photo), QUERY_ZOOMS)
    for each in (library, starter_library()):
        assert str(Recogniser(each).recognise(description)) == "unlike anything in this library"


def test_one_image_a_class_will_do_but_not_one_class(library):
    few = Library().with_references(library.references[::3]).with_class("empty")
    assert Recogniser(few).recognise(described(texture("veins", 9))).label == "veins"
    with pytest.raises(InputError, match="a class needs two images"):
        validate_library(few)
    with pytest.raises(InputError, match="only “dots” has any"):
        Recogniser(few.without(["stripes", "veins"]))


def test_validation_by_specimen_does_not_reward_remembering_the_specimen():
    """Each specimen has a texture of its own, which says nothing about its class."""
    kinds = {("a", "1"): "dots", ("a", "2"): "stripes", ("b", "3"): "stripes", ("b", "4"): "dots"}
    references = [
        Reference("x", label, describe(micrograph(texture(kind, int(specimen)))), specimen)
        for (label, specimen), kind in kinds.items()
    ] * 2
    known = validate_library(Library().with_references(replace(each) for each in references))
    unknown = validate_library(
        Library().with_references(replace(each, specimen="") for each in references)
    )
    assert (known.confusion.accuracy, unknown.confusion.accuracy) == (0, 1)
    assert {each.specimen for each in known.cell(0, 1)} == {"1", "2"}
    assert "of its own specimen" in str(known)


def test_a_folder_with_strays_empty_classes_and_specimens(tmp_path):
    class_folders(tmp_path, ["dots"], each=1)
    saved(tmp_path / "条纹" / "heat 7" / "etched" / "a.tif", texture("stripes", 0, (140, 300)))
    saved(tmp_path / "条纹" / "blank.png", np.zeros((128, 128), np.uint8))
    (tmp_path / "empty").mkdir()
    (tmp_path / "dots" / "notes.txt").write_text("not an image")
    (tmp_path / "dots" / "broken.png").write_text("not an image")
    (tmp_path / "index.csv").write_text("Image;Sample\ndots\\DOTS0;heat 9\n")
    library, notes = library_from(tmp_path)
    assert [(each.label, each.specimen) for each in library.references] == [
        ("dots", "heat 9"),
        ("条纹", "heat 7"),
    ]
    for cause in ("broken.png", "blank.png: the picture is blank", "“empty” has no images"):
        assert cause in " ".join(notes)
    (tmp_path / "index.csv").write_text("file,specimen\na.tif,1\na.tif,2\n")
    with pytest.raises(InputError, match="several specimens"):
        with_specimens(library, tmp_path / "index.csv")


@pytest.mark.parametrize("empty", [False, True])
def test_a_saved_library_answers_the_same(library, tmp_path, empty):
    edited = library.renamed("dots", "=Körner").with_class("later")
    edited = edited.without(edited.references) if empty else edited
    kinds.LIBRARY.save(tmp_path / "a.sgmodel", edited)
    reopened = kinds.LIBRARY.load(tmp_path / "a.sgmodel")
    assert reopened.classes == ("=Körner", "stripes", "veins", "later")
    assert [each.path for each in reopened.references] == [each.path for each in edited.references]
    if not empty:
        query = described(texture("dots", 7))
        before, after = (Recogniser(each).recognise(query).decision for each in (edited, reopened))
        assert np.array_equal(before.residuals, after.residuals)


def test_the_starter_library_holds_no_paths_and_matches_today_s_descriptor(metal):
    library = starter_library()
    assert "UHCSDB" in library.about
    assert not any(each.path for each in library.references)
    first = library.references[0]
    fresh = describe(prepare_micrograph(read_image(metal / "uhcs" / first.label / first.name), ""))
    assert np.allclose(fresh.statistics, first.description.statistics, atol=0.05)


@pytest.mark.parametrize(
    ("name", "count", "floor"), [("10_a_class", 2, 0.75), ("by_specimen", 5, 0.55)]
)
@pytest.mark.whole_set
def test_uhcs_accuracy(metal, name, count, floor):
    known, right = {f"{each.label}/{each.name}": each for each in starter_library().references}, []
    for split in json.loads((metal / "splits" / f"uhcs_{name}.json").read_text())[:count]:
        recogniser = Recogniser(Library().with_references(known[each] for each in split["train"]))
        tests = [known[each] for each in split["test"]]
        right += [recogniser.recognise(each.description).label == each.label for each in tests]
    assert np.mean(right) >= floor
