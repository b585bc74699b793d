"""Placing a phantom, and scrolling two volumes of 512×512×300: python -m benchmarks.volumes

The large pair is a DICOM series of CT and a NIfTI file of PET on oblique slices, both synthetic.
"""

import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

LARGE = (512, 512, 300)


def accuracy(folder):
    import nibabel
    from nibabel.processing import resample_from_to

    from sparsegui.analysis.fusion.volumes.settings import VolumeSettings
    from sparsegui.progress import silent
    from sparsegui.workflows.volumes.choosing import series_at
    from sparsegui.workflows.volumes.fusing import VolumeFiles
    from tests.phantoms import FINE, LESION, grid, lesion_in, nifti, series

    random, out = np.random.default_rng(0), folder / "pet.nii"
    ct, errors, differences = series(folder / "fine", "CT", FINE), {False: [], True: []}, []
    for number, refine in enumerate([False] * 20 + [True] * 20):
        angles = random.uniform(-180, 180, 3)
        where = grid((36, 36, 36), random.uniform(3, 5, 3), angles, random.uniform(-20, 20))
        shift, turn = random.uniform(-10, 10, 3), random.uniform(-6, 6, 3)
        motion = grid((1, 1, 1), (1, 1, 1), turn, centre=shift)[0] if refine else None
        pet = series(folder / f"pet{number}", "PT", where, motion=motion)
        files = VolumeFiles(series_at([ct, pet]))
        files.save_values(files.pair(refine, silent), VolumeSettings(), out)
        errors[refine].append(np.linalg.norm(lesion_in(out) - LESION) / 2)
        if not refine:
            ours, source = nibabel.load(out), nibabel.load(nifti(folder / "a.nii", "PT", where))
            theirs = resample_from_to(source, ours, order=1, cval=np.nan).get_fdata()
            differences.append(np.nanmax(np.abs(ours.get_fdata() - theirs)) / np.nanmax(theirs))
    print(f"recorded geometry: at most {max(errors[False]):.2f} voxels off")
    print(f"against nibabel: at most {max(differences):.3%} of the peak")
    print(f"refined: median {np.median(errors[True]):.2f}, at most {max(errors[True]):.2f} voxels")


def make_large_pair(folder, size=LARGE):
    import nibabel

    from tests import phantoms

    scan = phantoms.scan

    def quickly(modality, matrix, shape, *_, **__):
        """Drawn a quarter the size, and enlarged."""
        quarter = nibabel.affines.from_matvec(4 * np.eye(3), [1.5] * 3)
        small = scan(modality, matrix @ quarter, [side // 4 for side in shape]).astype(np.float32)
        values = small.repeat(4, 0).repeat(4, 1).repeat(4, 2)
        return values + np.random.default_rng(0).random(shape, np.float32) * np.ptp(small) / 50

    phantoms.scan = quickly
    phantoms.series(
        folder / "ct", "CT", phantoms.grid(size, spacing := np.divide((102.4, 102.4, 90), size))
    )
    phantoms.nifti(
        folder / "pet.nii", "PT", phantoms.grid(size, spacing * (1.1, 1.1, 1), (9, 5, 20))
    )


def scrolling(folder):
    from PySide6.QtWidgets import QApplication

    from sparsegui.gui import dialogs
    from sparsegui.gui.jobs import JobRunner
    from sparsegui.gui.tabs.bench import Bench

    application, bench = QApplication([]), Bench(folder)
    bench.resize(1280, 720)
    bench.show()

    def timed(action, *arguments):
        start = time.perf_counter()
        action(*arguments)
        while application.processEvents() or any(at.busy for at in bench.findChildren(JobRunner)):
            time.sleep(0.005)
        bench.repaint()
        return time.perf_counter() - start

    print(f"opening: {timed(bench.open_files, [folder / 'ct', folder / 'pet.nii']):.1f} s")
    tab = bench.tab
    opacity = tab.form.editors["overlay_opacity"].slider
    for bar in [*tab.views.sliders, opacity]:
        times = [1000 * timed(bar.setValue, at) for at in range(1, bar.maximum(), 3)]
        middle, slow = np.percentile(times, [50, 95])
        print(f"{bar.accessibleName()}: {middle:.0f} ms a step, 95% within {slow:.0f} ms")
        bar.setValue(bar.maximum() // 2)
    print(f"peak while scrolling: {peak():.2f} GB")
    print(f"refining: {timed(tab.form.editors['refine'].click):.1f} s")
    for name, save in (("a.tif", tab.save), ("a.nii.gz", tab.save), ("b.nii", tab.save_values)):
        dialogs.ask_save_path = lambda *_, name=name: folder / name
        print(f"saving {name}: {timed(save):.1f} s")
        assert (folder / name).exists()
    print(f"peak after saving: {peak():.2f} GB")
    bench.shut_down()


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main():
    with tempfile.TemporaryDirectory() as folder:
        for step in (accuracy, make_large_pair, scrolling):  # each with its own peak of memory
            process = multiprocessing.Process(target=step, args=[Path(folder)])
            process.start()
            process.join()


if __name__ == "__main__":
    main()
