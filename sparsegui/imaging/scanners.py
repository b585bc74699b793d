"""What is usual for each kind of medical scanner."""

SCANNERS = {"CT": "CT", "MR": "MR", "PT": "PET", "NM": "SPECT"}  # by DICOM's modality
UPTAKE = ("PT", "NM")  # these measure a tracer, and the others show anatomy
MOST_SCANS = 4  # of one slice; more images are a stack
# Black and white in Hounsfield units, as radiologists set them.
CT_WINDOWS = {
    "Soft tissue": (-160, 240),
    "Lung": (-1350, 150),
    "Bone": (-500, 1300),
    "Brain": (0, 80),
}
