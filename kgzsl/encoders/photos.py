"""Decode photos as a person would see them."""

import io
import math
import struct
import threading
import warnings
from contextlib import closing, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from kgzsl._util.errors import KgzslError

register_heif_opener()

MAX_PIXELS = 120_000_000
_MANY_PIXELS = 40_000_000
_ONE_AT_A_TIME = threading.Lock()
# Pillow goes by content, and would hand PostScript under any name to Ghostscript to run.
_FORMATS = ["JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "AVIF", "PPM", "HEIF"]
_SRGB = ImageCms.createProfile("sRGB")
_JPEG_START, _JPEG_END, _FILLER = b"\xff\xd8", b"\xff\xd9", bytes(range(255)) * 16


class UnreadablePhotoError(KgzslError):
    """A file cannot be decoded as a photo."""


@dataclass(frozen=True, eq=False)
class HeldPhoto:
    """A photo in memory: a file's bytes, an image, or an array of rows by columns by colours."""

    name: str
    content: bytes | Image.Image | NDArray[Any] = field(repr=False)

    def __str__(self) -> str:
        return self.name

    @property
    def digest(self) -> str:
        """Tells it from other photos of its name."""
        content = self.content if isinstance(self.content, bytes) else self.content.tobytes()
        return sha256(content).hexdigest()[:16]


Photo = Path | HeldPhoto


def open_photo(photo: Photo, side: int) -> Image.Image:
    """The photo upright and in sRGB. A large JPEG is decoded only as finely as `side` needs."""
    content = photo.content if isinstance(photo, HeldPhoto) else photo
    try:
        if isinstance(content, np.ndarray):
            content = _from_array(photo, content)
        if isinstance(content, Image.Image):
            return _as_srgb(ImageOps.exif_transpose(content))  # a copy of the caller's
        ImageOps.exif_transpose(image := _decode_unended(content, side), in_place=True)
        return _as_srgb(image)
    except Image.DecompressionBombError as error:
        raise UnreadablePhotoError(
            f"{photo} has more than {MAX_PIXELS:,} pixels. Scale it down."
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        cause = "not a known image format" if isinstance(error, UnidentifiedImageError) else error
        raise UnreadablePhotoError(
            f"Cannot read the photo {photo}: {cause}. Save it again as JPEG or PNG."
        ) from error


def small_jpeg(photo: Photo, side: int) -> bytes:
    """The photo's pixels alone, within a square of `side`."""
    picture = open_photo(photo, side // 2)
    picture.thumbnail((side, side))
    picture.info.clear()  # a file's comment, which may be large or private
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return jpeg.getvalue()


def _decode(file: Path | bytes, side: int) -> Image.Image:
    Image.init()
    formats = [name for name in _FORMATS if name in Image.OPEN]
    with (
        warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
        Image.open(file if isinstance(file, Path) else io.BytesIO(file), formats=formats) as image,
    ):
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image.draft(None, (2 * side, 2 * side))
        if image.width * image.height <= _MANY_PIXELS:
            image.load()
            return image
        with _ONE_AT_A_TIME:  # and thinned, since each later step makes a copy
            image.load()
            size = math.ceil(image.width / 2), math.ceil(image.height / 2)
            with closing(image):
                return image.resize(size, Image.Resampling.NEAREST)


def _decode_unended(file: Path | bytes, side: int) -> Image.Image:
    """Some cameras write no end marker. If no pixel is missing, more data changes none."""
    try:
        return _decode(file, side)
    except OSError as error:
        if "truncated" in str(error):
            content = file.read_bytes() if isinstance(file, Path) else file
            if content.startswith(_JPEG_START):
                one, other = (_decode(content + more + _JPEG_END, side) for more in (b"", _FILLER))
                if one.tobytes() == other.tobytes():
                    return one
        raise


def _from_array(photo: Photo, array: NDArray[Any]) -> Image.Image:
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))
    if is_picture and array.size:
        levels = array * 255 if array.dtype.kind in "fb" else array
        if levels.min() >= 0 and levels.max() <= 255:
            levels = levels.round().astype(np.uint8)
            return Image.fromarray(levels[..., 0] if levels.shape[2:] == (1,) else levels)
    raise UnreadablePhotoError(
        f"{photo} is an array of {array.dtype} with the shape {array.shape}. Give rows by columns "
        "by RGB, as whole numbers from 0 to 255 or as fractions from 0 to 1."
    )


def _as_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # 16 bits a pixel, which `convert` would clip to white
        image = image.convert("I").point(lambda value: value / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if profile:
        source = image if image.mode in ("L", "CMYK") else image.convert("RGB")
        with suppress(ImageCms.PyCMSError):  # viewers too pass over a profile that is damaged
            shown = ImageCms.profileToProfile(source, io.BytesIO(profile), _SRGB, outputMode="RGB")
            image = shown or image
    return image if image.mode == "RGB" else image.convert("RGB")
