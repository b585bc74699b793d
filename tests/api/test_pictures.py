"""The functions take paths, images and arrays alike, and give what their commands give."""

import numpy as np
import pytest
import tifffile

import sparsegui
from sparsegui import InputError, read_image, read_stack
from sparsegui.saved import kinds
from tests.change.test_comparing import PHOTO, painted
from tests.digits.test_forms import INK, ROWS, TEMPLATE
from tests.handwriting import on_paper
from tests.micrographs import saved

JOBS = {
    "measure_grains": sparsegui.measure_grains,
    "map_phases": lambda image: sparsegui.map_phases(image, "m.sgmodel"),
    "recognise_microstructure": sparsegui.recognise_microstructure,
    "read_table": sparsegui.read_table,
    "compare": lambda image: sparsegui.compare(PHOTO, image),
    "learn_dictionary": lambda image: sparsegui.learn_dictionary([PHOTO, image]),
}


@pytest.mark.parametrize("job", JOBS)
def test_what_is_no_picture_is_refused_with_the_reason(job, tmp_path):
    tifffile.imwrite(tmp_path / "stack.tif", np.zeros((5, 40, 40), np.uint8))
    for given, message in [
        (None, "is no image"),
        (np.zeros(9), "is no image"),
        ([[1, 2], [3]], "is no image"),
        (np.full((40, 40), np.nan), "missing"),
        (tmp_path / "absent.png", "absent.png"),
        (tmp_path / "stack.tif", "5 frames; pass one of those that read_stack gives"),
    ]:
        with pytest.raises(InputError, match=message):
            JOBS[job](given)


def test_a_series_that_is_not_there_is_refused(pair_files):
    for series in (1, -1, "first", 0.0):
        with pytest.raises(InputError, match="1 series"):
            read_stack(pair_files[0], series)


def test_changes_are_those_of_the_command_with_the_file_s_scale(run, tmp_path):
    a, b = saved(tmp_path / "a.tif", PHOTO, 0.5), saved(tmp_path / "b.png", painted())
    (region,) = run("change", "compare", a, b)[0]["regions"]
    for given in ((a, b), (read_image(a), painted()), (PHOTO, str(b), 0.5)):
        (found,) = sparsegui.compare(*given).regions
        assert list(found.box) == region["box"]
        assert found.area_um2 == pytest.approx(region["area_px"] / 4)


def test_a_form_is_read_by_its_saved_template(tmp_path):
    kinds.TEMPLATE.save(template := tmp_path / "form.sgmodel", TEMPLATE)
    page = saved(tmp_path / "a.png", on_paper(INK))
    fields, counts = sparsegui.read_table(page, template=template)
    assert (fields.names, fields.texts) == (("Batch", "Mass"), [["0042", "12.50"]])
    assert (counts.title, counts.texts) == ("Counts", ROWS) and len(repr(counts)) < 1000


def test_atoms_are_those_of_the_command_and_can_be_saved(run, tmp_path):
    image, output = saved(tmp_path / "in" / "a.png", PHOTO), tmp_path / "d.sgdict"
    run("dictionary", "learn", image, "-o", output, "--atoms", 16, "--rounds", 2, "--samples", 900)
    wanted = sparsegui.load_dictionary(output).atoms
    for given in (image, str(image.parent), PHOTO, [PHOTO], PHOTO[None], read_stack(image)):
        learned = sparsegui.learn_dictionary(given, 16, rounds=2, samples=900)
        assert np.array_equal(learned.atoms, wanted)
    with pytest.raises(InputError, match="already exists"):
        sparsegui.save_dictionary(output, learned)
    sparsegui.save_dictionary(tmp_path / "d.npy", learned)
    assert np.allclose(sparsegui.load_dictionary(tmp_path / "d.npy").atoms, wanted, atol=1e-6)
    with pytest.raises(InputError, match="no images"):
        sparsegui.learn_dictionary([])
