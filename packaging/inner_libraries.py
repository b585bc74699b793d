"""Libraries inside wheels, of which the wheel's own licence files say too little."""

import re
from dataclasses import dataclass
from pathlib import Path

REPLACING = (
    "Its code is unmodified, in a separate shared library. You may overwrite that with a\n"
    "compatible build, and may reverse-engineer the program to debug such a change."
)
UNDER_THE_GPL = re.compile(r"(lib)?(x26[45]|readline|gdbm)\b")


@dataclass(frozen=True)
class InnerLibrary:
    """`files` matches the start of a file's name, and `version` finds the version inside it."""

    name: str
    files: str
    licences: tuple[str, ...]
    source: str = ""
    version: bytes = b""

    def among(self, files: set[Path]) -> list[Path]:
        return sorted(file for file in files if re.match(self.files, file.name))

    def version_in(self, files: list[Path]) -> str:
        if not self.version:
            return ""
        found = re.search(self.version, files[0].read_bytes())
        if found is None:
            raise SystemExit(f"The version of {self.name} was not found in {files[0]}.")
        return found[1].decode()

    def preface(self, files: list[Path]) -> str:
        lines = [f"In {', '.join(sorted({file.name for file in files}))}."]
        if self.source:
            lines.append(f"Source: {self.source.format(version=self.version_in(files))}")
        if any(name.startswith("LGPL") for name in self.licences):
            lines.append(REPLACING)
        return "\n\n".join(lines)


FFMPEG = InnerLibrary(
    "FFmpeg",
    r"lib(avcodec|avformat|avutil|swresample|swscale)\b|opencv_videoio_ffmpeg",
    ("LGPL-2.1",),
    "https://ffmpeg.org/releases/ and https://git.ffmpeg.org/ffmpeg.git, at the release whose\n"
    "libavcodec is {version}. OpenCV built it, for Linux by the recipe in the folder docker of\n"
    "https://github.com/opencv/opencv-python, and for Windows by that in the ffmpeg branches\n"
    "of https://github.com/opencv/opencv_3rdparty. The library holds its configure line as text.",
    rb"Lavc(\d+\.\d+\.\d+)\0",
)
LIBRARIES = [
    FFMPEG,
    InnerLibrary(
        "LibRaw",
        r"(lib)?raw_r\b",
        ("LGPL-2.1",),
        "https://github.com/LibRaw/LibRaw, tag {version}, built by rawpy.",
        rb"(\d+\.\d+\.\d+)-Release\0",
    ),
    InnerLibrary(
        "libheif",
        r"libheif\b",
        ("LGPL-3", "GPL-3"),
        "https://github.com/strukturag/libheif, tag v{version}.",
        rb"\0(1\.\d\d\.\d+)\0",
    ),
    InnerLibrary(
        "libde265",
        r"libde265\b",
        ("LGPL-3", "GPL-3"),
        "https://github.com/strukturag/libde265, tag v{version}.",
        rb"\0(1\.\d+\.\d+)\0",
    ),
    InnerLibrary("libquadmath", r"libquadmath\b", ("LGPL-2.1",), "https://gcc.gnu.org/git/gcc.git"),
    InnerLibrary(
        "GCC's run-time libraries",
        r"lib(gfortran|gomp|gcc_s_seh|stdc\+\+)-",
        ("GCC-exception", "GPL-3"),
        "https://gcc.gnu.org/git/gcc.git",
    ),
    InnerLibrary("JasPer", r"libjasper\b|raw_r\.dll", ("JasPer",)),
    InnerLibrary("winpthreads", r"libwinpthread\b", ("winpthreads",)),
]


def is_under_the_gpl(file: Path) -> bool:
    """By its name, or for FFmpeg, by what it says of how it was built."""
    if UNDER_THE_GPL.match(file.name):
        return True
    return bool(FFMPEG.among({file})) and b"license: GPL" in file.read_bytes()
