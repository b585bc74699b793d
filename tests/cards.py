"""Photographs with capture times, as a camera leaves them."""

from datetime import datetime, timedelta

import numpy as np
import PIL.Image
from PIL.ExifTags import IFD, Base

START = datetime(2024, 12, 31, 23, 59, 50)
SPECK = np.zeros((8, 8), np.uint8)


def exif_at(seconds, exposure=0.01):
    time, exif = START + timedelta(seconds=float(seconds)), PIL.Image.Exif()
    exif[Base.DateTime] = "2025:06:01 12:00:00"  # when it was last edited
    exif[IFD.Exif] = {
        Base.DateTimeOriginal: f"{time:%Y:%m:%d %H:%M:%S}",
        Base.SubsecTimeOriginal: f"{time.microsecond // 10_000:02}",
        Base.ExposureTime: exposure,
    }
    return exif.tobytes()


def shot(path, seconds=None, pixels=SPECK, exposure=0.01):
    path.parent.mkdir(parents=True, exist_ok=True)
    tags = {} if seconds is None else {"exif": exif_at(seconds, exposure)}
    PIL.Image.fromarray(pixels).save(path, **tags)
    return path


def card(folder, times, first=1):
    return [shot(folder / f"IMG_{at:04}.JPG", time) for at, time in enumerate(times, first)]
