"""Map the phases of micrographs, as label images."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.cli.common import Output, add_output, check_exports
from sparsegui.cli.metal import common
from sparsegui.errors import InputError
from sparsegui.files.images.reader import frame_record
from sparsegui.files.outputs import make_folder
from sparsegui.progress import Progress
from sparsegui.workflows.metal.fields import label_paths


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_images(parser)
    parser.add_argument("--model", type=Path, required=True, help="a phase model")
    add_output(parser, "a .png for one image, or a folder for any number")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    (fields, problems), output = common.fields_from(options, progress), options.output
    study, single = common.open_study(options.model, progress), output.suffix.lower() == ".png"
    if single and len(fields) > 1:
        raise InputError(f"{output}: for {len(fields)} images, the output must be a folder.")
    if not single and not output.is_dir():
        if output.suffix[1:].isalpha():
            raise InputError(f"{output}: the output must be a .png or a folder.")
        check_exports(options, [output])
        make_folder(output)
    paths = {fields[0]: output} if single else label_paths(fields, output)
    check_exports(options, list(paths.values()), [each.frame.path for each in fields])
    names, records, notes = study.model().names, [], []
    for field in engine.export_maps(study, paths, progress, problems):
        mapped = study.mapped(field)
        areas = engine.phase_areas(mapped.labels, len(names))
        fractions = dict(zip(names, (areas / areas.sum().clip(1)).tolist(), strict=True))
        records.append(
            frame_record(field.frame) | {"output": str(paths[field]), "fractions": fractions}
        )
        notes += mapped.doubts
    return Output("\n".join(str(each["output"]) for each in records), records, notes, problems)
