"""The lazy-import boundary: all that the window and the commands use and that is slow to import.

`engine.NAME` imports its module on first use, which should be inside a job. A name is offered by
listing it below.
"""

from typing import TYPE_CHECKING

from sparsegui.lazy import exports

if TYPE_CHECKING:
    from sparsegui.analysis.change.sweeps import Sweep
    from sparsegui.analysis.collections.classification.evaluation import (
        FOLDS,
        Answer,
        compare_classifiers,
        confusion_of,
        held_out_answers,
        split_trial,
        trial_table,
    )
    from sparsegui.analysis.collections.classification.model import ClassifierModel
    from sparsegui.analysis.collections.clustering.grouping import Grouping, cluster
    from sparsegui.analysis.collections.retrieval.ranking import Similarities
    from sparsegui.analysis.collections.selection.study import Selection
    from sparsegui.analysis.denoising.evidence import Group, group_at, noise_curves
    from sparsegui.analysis.dictionaries.anatomy import Anatomy, dissect, twin_share
    from sparsegui.analysis.dictionaries.filling import Filled
    from sparsegui.analysis.dictionaries.training import Learned
    from sparsegui.analysis.dictionaries.usage import Usage, code_image, error_curve
    from sparsegui.analysis.digits.classifier import DigitClassifier, Explanation
    from sparsegui.analysis.digits.coders import PAPER_EXAMPLES
    from sparsegui.analysis.digits.evaluation import Evaluation
    from sparsegui.analysis.digits.form.rules import ruled, with_rules
    from sparsegui.analysis.digits.glyphs import glyph_of
    from sparsegui.analysis.digits.single import dark_ink, drawing_of, spoiled
    from sparsegui.analysis.fusion.coders import PatchCoder
    from sparsegui.analysis.fusion.comparison import MethodTrial, compare_methods
    from sparsegui.analysis.fusion.evidence import (
        PatchEvidence,
        block_class_map,
        inspect_patch,
        main_coder,
    )
    from sparsegui.analysis.fusion.pansharpening.spots import Spot, inspect_spot
    from sparsegui.analysis.fusion.pipeline import FusionResult
    from sparsegui.analysis.fusion.retouch import Touches, retouch, touch_on
    from sparsegui.analysis.fusion.thermal.thermogram import Thermogram
    from sparsegui.analysis.metallography.annotations import Annotations
    from sparsegui.analysis.metallography.mapping.model import PhaseModel
    from sparsegui.analysis.metallography.mapping.training import TooFewPhases
    from sparsegui.analysis.metallography.measuring.measurement import (
        Lines,
        Measurement,
        phase_areas,
        phase_fractions,
    )
    from sparsegui.analysis.metallography.measuring.overlay import (
        OUTLINE,
        legend_of,
        outlines,
        tinted,
    )
    from sparsegui.analysis.metallography.measuring.results import (
        brief,
        fields_table,
        headline,
        overall_verdict,
        results_of_specimens,
        results_table,
    )
    from sparsegui.analysis.metallography.measuring.survey import Histogram, Survey
    from sparsegui.analysis.metallography.micrograph import Micrograph, prepare_micrograph, size_in
    from sparsegui.analysis.metallography.recognition.descriptors import direction_responses
    from sparsegui.analysis.metallography.recognition.recogniser import classes_in_use
    from sparsegui.analysis.metallography.recognition.validation import Validation
    from sparsegui.descriptors.gabor import filter_atoms
    from sparsegui.files.images.profiles import in_srgb, profile_of
    from sparsegui.files.images.writer import write_image
    from sparsegui.imaging.alignment.geometry import Point, PointPair, fitted, zoom
    from sparsegui.imaging.block_classes import BlockClass
    from sparsegui.imaging.filters import resized, rim_of, shrink
    from sparsegui.imaging.levels import WHITE, ends_of, luma
    from sparsegui.imaging.missing import opacity_of
    from sparsegui.imaging.pixels import colour_levels, grey_levels
    from sparsegui.imaging.transects import profile_along
    from sparsegui.saved.indexes import FolderIndex
    from sparsegui.sparse.paths import Paths
    from sparsegui.sparse.pursuit import Pursuit
    from sparsegui.workflows.batch.recipes.denoising import DenoiseRecipe
    from sparsegui.workflows.batch.recipes.digits import DigitsRecipe, TablesRecipe
    from sparsegui.workflows.batch.recipes.fusing import FuseRecipe
    from sparsegui.workflows.batch.recipes.metal import Adjustments, MeasureRecipe, RecogniseRecipe
    from sparsegui.workflows.batch.running import run_batch
    from sparsegui.workflows.batch.sample import write_sample_pairs
    from sparsegui.workflows.change.comparing import (
        ComparedFiles,
        compare_files,
        comparison_outputs,
        export_comparison,
    )
    from sparsegui.workflows.change.device import recorded_run
    from sparsegui.workflows.change.footage import Footage
    from sparsegui.workflows.change.marked_picture import outlines_of
    from sparsegui.workflows.change.runs import (
        ChangeRun,
        error_summary,
        export_run,
        outputs_in,
        save_matrix,
        simulated_run,
        sweep_footage,
        sweep_provenance,
        sweep_table,
    )
    from sparsegui.workflows.collections.classifying import (
        classified_table,
        classify_files,
        classifying_provenance,
        train_on,
    )
    from sparsegui.workflows.collections.grouping import check_copying, copy_groups, group_table
    from sparsegui.workflows.collections.index_files import load_index, update_saved_index
    from sparsegui.workflows.collections.loading import (
        Collection,
        check_folder,
        collection_of,
        load_collection,
        view_of_frame,
    )
    from sparsegui.workflows.collections.profiles import Profiles, group_profiles
    from sparsegui.workflows.collections.searching import (
        index_folder,
        match_table,
        search_notes,
        search_provenance,
        similarities,
    )
    from sparsegui.workflows.collections.selecting import (
        best_table,
        chosen_table,
        feature_names,
        rank_picture,
        ranking_table,
        select_in,
    )
    from sparsegui.workflows.denoising import (
        Denoised,
        Surveyed,
        denoise_file,
        denoise_frame,
        denoise_stack,
        frames_to_denoise,
        read_reference,
        survey_file,
    )
    from sparsegui.workflows.describing import describe
    from sparsegui.workflows.dictionaries import (
        learn_from_files,
        open_dictionary,
        write_dictionary,
        write_mosaic,
    )
    from sparsegui.workflows.digits.classifiers import classifier_for
    from sparsegui.workflows.digits.examples import Examples, evaluate_digits, read_examples
    from sparsegui.workflows.digits.pages import new_template, read_box, read_frame
    from sparsegui.workflows.fetching import fetch_weights
    from sparsegui.workflows.filling import fill_frame, read_mask
    from sparsegui.workflows.fusion import FusionFiles, FusionRequest
    from sparsegui.workflows.many import each_of, results_of
    from sparsegui.workflows.metal.answers import (
        library_notes,
        recognise_field,
        recognise_fields,
        recogniser_for,
        recognition_provenance,
        validated,
    )
    from sparsegui.workflows.metal.counting import Sighting, next_sheet
    from sparsegui.workflows.metal.customer_report import read_logo
    from sparsegui.workflows.metal.exports import (
        export_answers,
        export_figures,
        export_labels,
        export_maps,
    )
    from sparsegui.workflows.metal.labels import pair_labels, with_labels
    from sparsegui.workflows.metal.libraries import (
        class_images,
        library_from,
        readjusted,
        references_from,
        with_specimens,
    )
    from sparsegui.workflows.metal.measuring import Inquiry, Memory, layer_phase, specimens_of
    from sparsegui.workflows.metal.reports import validation_text
    from sparsegui.workflows.metal.sample import MetalSample, metal_sample
    from sparsegui.workflows.metal.scales import bars_unlike, unscaled_like
    from sparsegui.workflows.metal.study import PhaseStudy, trained_study
    from sparsegui.workflows.project.saving import Project
    from sparsegui.workflows.thermal.exports import MarkedResult
    from sparsegui.workflows.thermal.sample import write_thermal_sample
    from sparsegui.workflows.volumes.fusing import VolumeFiles
    from sparsegui.workflows.warm_up import warm_up
else:
    __getattr__ = exports(__name__)
