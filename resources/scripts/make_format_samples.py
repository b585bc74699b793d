"""Makes a tiny synthetic file of each instrument format, for the self-test and the tests.

It needs pylibCZIrw and pillow-heif, which the program does not. LIF and ND2 have no writer, so
theirs are put together here from what their readers expect.
"""

import struct
from itertools import product
from pathlib import Path
from typing import Any

import imagecodecs
import nibabel
import numpy as np
import PIL.Image
import pillow_heif
import pydicom
import tifffile
from pydicom.encaps import encapsulate
from pylibCZIrw import czi

from sparsegui.workflows.format_samples import FOLDER, HEIGHT, WIDTH, pattern

SERIES, TIMES, PLANES, CHANNELS = 2, 2, 3, 2
NAMES = {"DAPI": (0, 0, 255), "GFP": (0, 255, 0)}
COLOUR = np.dstack([pattern(channel=at) // 2 for at in range(3)]).astype(np.uint8)


def zeiss(path: Path) -> None:
    """Each scene is two tiles, packed as ZEN packs them."""
    packing = "zstd1:ExplicitLevel=9;PreProcess=HiLoByteUnpack"
    with czi.create_czi(str(path), exist_ok=True, compression_options=packing) as file:
        for at in product(range(SERIES), range(TIMES), range(PLANES), range(CHANNELS)):
            for left in (0, WIDTH // 2):
                tile = pattern(*at)[:, left : left + WIDTH // 2, None].copy()
                plane = dict(zip("TZC", at[1:], strict=True))
                file.write(tile, (1000 * at[0] + left, -7), plane, scene=at[0])
        tints = {
            number: czi.ChannelDisplaySettingsDataClass(
                True, czi.TintingMode.Color, czi.Rgb8Color(*colour), 0.0, 1.0
            )
            for number, colour in enumerate(NAMES.values())
        }
        sizes = {"scale_x": 0.25e-6, "scale_y": 0.25e-6, "scale_z": 2e-6}
        file.write_metadata(channel_names=dict(enumerate(NAMES)), display_settings=tints, **sizes)


def zeiss_colour(path: Path) -> None:
    with czi.create_czi(str(path), exist_ok=True, compression_options="zstd0:") as file:
        file.write(COLOUR[..., ::-1].copy())
        file.write_metadata()


def leica(path: Path) -> None:
    size, elements, blocks = 2 * WIDTH * HEIGHT, "", b""
    axes = [(1, WIDTH, 0.25, 2), (2, HEIGHT, 0.25, 2 * WIDTH), (3, PLANES, 2, CHANNELS * size)]
    axes.append((4, TIMES, 1, PLANES * CHANNELS * size))
    for series in range(SERIES):
        places = product(range(TIMES), range(PLANES), range(CHANNELS))
        content, name = (
            b"".join(pattern(series, *at).tobytes() for at in places),
            f"MemBlock_{series}",
        )
        elements += f'<Element Name="Field {series + 1}"><Data><Image><ImageDescription><Channels>'
        for number, colour in enumerate(("Blue", "Green")):
            elements += '<ChannelDescription DataType="0" ChannelTag="0" Resolution="12" Unit="" '
            elements += f'NameOfMeasuredQuantity="" Min="0" Max="4095" LUTName="{colour}" '
            elements += f'IsLUTInverted="0" BytesInc="{number * size}" BitInc="0"/>'
        elements += "</Channels><Dimensions>"
        for axis, count, step, stride in axes:
            elements += f'<DimensionDescription DimID="{axis}" NumberOfElements="{count}" Unit="m" '
            elements += (
                f'Origin="0" Length="{(count - 1) * step}e-6" BytesInc="{stride}" BitInc="0"/>'
            )
        elements += "</Dimensions></ImageDescription></Image></Data>"
        elements += f'<Memory Size="{len(content)}" MemoryBlockID="{name}"/></Element>'
        head = struct.pack("<BQBI", 42, len(content), 42, len(name)) + name.encode("utf-16-le")
        blocks += struct.pack("<II", 0x70, len(head)) + head + content
    text = '<LMSDataContainerHeader Version="2"><Element Name="Synthetic"><Children>'
    text += f"{elements}</Children></Element></LMSDataContainerHeader>"
    head = struct.pack("<BI", 42, len(text)) + text.encode("utf-16-le")
    path.write_bytes(struct.pack("<II", 0x70, len(head)) + head + blocks)


def nikon(path: Path) -> None:
    def variant(name: str, value: Any) -> str:
        if isinstance(value, dict):
            inner = "".join(variant(*each) for each in value.items())
            return f'<{name} runtype="CLxListVariant">{inner}</{name}>'
        kind = {bool: "bool", int: "lx_uint32", float: "double", str: "CLxStringW"}[type(value)]
        return (
            f'<{name} runtype="{kind}" value="{str(value).lower() if kind == "bool" else value}"/>'
        )

    def document(value: dict[str, Any]) -> bytes:
        start = '<?xml version="1.0"?><variant version="1.0">'
        return f"{start}{variant('no_name', value)}</variant>".encode()

    def chunk(name: bytes, content: bytes) -> bytes:
        return struct.pack("<IIQ", 0x0ABECEDA, len(name), len(content)) + name + content

    facts = {"uiWidth": WIDTH, "uiHeight": HEIGHT, "uiWidthBytes": 2 * CHANNELS * WIDTH}
    facts |= {
        "uiComp": CHANNELS,
        "uiBpcInMemory": 16,
        "uiBpcSignificant": 12,
        "uiSequenceCount": PLANES,
    }
    channels = {
        f"a{number}": {"sDescription": name, "uiColor": int.from_bytes(colour, "little")}
        | {"pFluorescentProbe": {"m_sName": name}}
        for number, (name, colour) in enumerate(NAMES.items())
    }
    picture: dict[str, Any] = {"bCalibrated": True, "dCalibration": 0.25}
    picture |= dict.fromkeys(["dXPos", "dYPos", "dZPos", "dTimeMSec", "dTimeAbsolute"], 0.0)
    picture["sPicturePlanes"] = {"uiCount": CHANNELS, "sPlane": channels}
    loop = {
        "uiCount": PLANES,
        "dZLow": 0.0,
        "dZHigh": 4.0,
        "dZStep": 2.0,
        "dZHome": 0.0,
        "iType": 2,
    }
    chunks = {
        "ImageAttributes!": document(facts),
        "ImageMetadataSeq|0!": document(picture),
        "ImageMetadata!": document({"eType": 4, "uLoopPars": loop | {"bZInverted": False}}),
    }
    for plane in range(PLANES):
        values = np.dstack([pattern(plane=plane, channel=at) for at in range(CHANNELS)])
        chunks[f"ImageDataSeq|{plane}!"] = bytes(8) + values.tobytes()
    content, listing = chunk(b"ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver2.1".ljust(64, b"\0")), b""
    for name, data in chunks.items():
        listing += name.encode() + struct.pack("<QQ", len(content), len(data))
        padded = name.ljust(4072 * name.startswith("ImageData"), "\0")  # pixels start on a page
        content += chunk(padded.encode(), data)
    listing += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", len(content))
    path.write_bytes(content + chunk(b"ND2 FILEMAP SIGNATURE NAME 0001!", listing))


def digital_negative(path: Path) -> None:
    """A grey scene, under a light that the camera has recorded as neutral."""
    tags: list[Any] = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Synthetic")]
    tags += [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "H", 1, 1023)]
    tags += [(50728, "2I", 3, (1, 1, 1, 1, 1, 1))]
    tifffile.imwrite(path, pattern(), photometric="cfa", extratags=tags, metadata=None)


def dicom(path: Path) -> None:
    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.SOPInstanceUID = pydicom.uid.CTImageStorage, "1.2.3"
    dataset.set_pixel_data(pattern(), "MONOCHROME2", 16, generate_instance_uid=False)
    dataset.PixelData = encapsulate([bytes(imagecodecs.jpegls_encode(pattern()))])
    dataset.file_meta.TransferSyntaxUID = pydicom.uid.JPEGLSLossless
    dataset.save_as(path, enforce_file_format=True)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    writers = {"czi": zeiss, "lif": leica, "nd2": nikon, "dng": digital_negative, "dcm": dicom}
    for suffix, write in writers.items():
        write(FOLDER / f"synthetic {suffix}.{suffix}")
    zeiss_colour(FOLDER / "synthetic colour.czi")
    volume = np.dstack([pattern(plane=at).T for at in range(PLANES)])
    nibabel.Nifti1Image(volume, np.diag([-1, -1, 2, 1])).to_filename(
        FOLDER / "synthetic nifti.nii.gz"
    )
    PIL.Image.fromarray(COLOUR).save(
        FOLDER / "synthetic pdf.pdf", resolution=200, quality=95, creationDate=None, modDate=None
    )
    pillow_heif.from_pillow(PIL.Image.fromarray(COLOUR)).save(
        FOLDER / "synthetic heic.heic", quality=95
    )


if __name__ == "__main__":
    main()
