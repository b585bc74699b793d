"""What a PET file says of the tracer that was given."""

from typing import Any

from pydicom.valuerep import TM

DAY = 86_400  # seconds
PLAUSIBLE = (20, 1e6)  # Bq/ml; a dose that was entered in MBq falls below


def even_activity(header: Any) -> float | None:
    """The Bq/ml of an SUV of 1: the dose, decayed as the pixels are, over the body's weight.

    It raises what pydicom does where a tag is missing or garbled.
    """
    given = header.RadiopharmaceuticalInformationSequence[0]
    activity = float(given.RadionuclideTotalDose) / (1000 * float(header.PatientWeight))
    if header.DecayCorrection != "ADMIN":
        waited = (_seconds(header.SeriesTime) - _seconds(given.RadiopharmaceuticalStartTime)) % DAY
        activity /= 2 ** (waited / float(given.RadionuclideHalfLife))
    return activity if PLAUSIBLE[0] <= activity <= PLAUSIBLE[1] else None


def _seconds(text: object) -> int:
    time = TM(str(text))
    return 3600 * time.hour + 60 * time.minute + time.second
