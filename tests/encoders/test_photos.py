"""Photos are read as cameras and phones write them."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms

import kgzsl
from kgzsl.datasets import open_dataset
from kgzsl.encoders.finding import find_photos
from kgzsl.encoders.photos import HeldPhoto, UnreadablePhotoError, open_photo

P3 = {
    b"rXYZ": (0.5151, 0.2412, 0),
    b"gXYZ": (0.292, 0.6922, 0.0419),
    b"bXYZ": (0.1571, 0.0666, 0.7841),
}


def display_p3():
    """sRGB's profile, with the wider primaries."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, primary in P3.items():
        (start,) = struct.unpack_from(">I", profile, profile.index(tag, 128) + 4)
        struct.pack_into(">3i", profile, start + 8, *(round(x * 2**16) for x in primary))
    return bytes(profile)


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


@pytest.mark.parametrize("suffix", ["png", "jpg", "heic"])
def test_a_wide_gamut_photo_is_read_as_in_srgb(photo, tmp_path, suffix):
    original = Image.open(photo("a.png"))
    wide = ImageCms.profileToProfile(
        original, ImageCms.createProfile("sRGB"), io.BytesIO(display_p3())
    )
    wide.save(path := tmp_path / f"wide.{suffix}", icc_profile=display_p3(), quality=98)
    assert difference(wide, original) > 4
    assert difference(open_photo(path, 224), original) < 2


def test_a_damaged_profile_is_passed_over(photo):
    plain, damaged = photo("a.png"), photo("b.png", icc_profile=b"nonsense")
    assert difference(open_photo(damaged, 224), open_photo(plain, 224)) == 0


@pytest.mark.parametrize("kind", ["webp", "bmp", "gif", "tiff", "avif", "ppm"])
def test_each_format_is_read(tmp_path, kind):
    (plain := Image.new("RGB", (40, 30), "teal")).save(tmp_path / f"a.{kind}")
    assert difference(open_photo(tmp_path / f"a.{kind}", 224), plain) < 3


def test_a_turned_heic_is_read_upright(photo, tmp_path):
    upright = Image.open(photo("a.png"))
    (exif := Image.Exif())[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "IMG.HEIC", exif=exif.tobytes(), quality=95)
    assert difference(open_photo(tmp_path / "IMG.HEIC", 224), upright) < 3


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_needs_no_end_marker_but_all_its_pixels(photo, progressive):
    whole = photo("a.jpg", progressive=progressive)
    content = whole.read_bytes()
    assert difference(open_photo(HeldPhoto("", content[:-2]), 224), open_photo(whole, 224)) == 0
    with pytest.raises(UnreadablePhotoError, match="truncated"):
        open_photo(HeldPhoto("", content[: len(content) // 2]), 224)


def test_links_give_each_photo_once_and_in_its_own_class(photo, tmp_path):
    okapi, zebra, far = photo("d/okapi/1.jpg"), photo("d/zebra/2.jpg"), photo("far/3.jpg")
    for name, target in {"all": "..", "top": "../..", "near": "../zebra", "own": "."}.items():
        (okapi.parent / name).symlink_to(target)
    for name in ["far", "far again"]:
        (zebra.parent / name).symlink_to(far.parent)
    data = open_dataset(tmp_path / "d")
    found = [(data.name_of(path), path.name) for path in data.photos(data.names)]
    assert found == [("okapi", "1.jpg"), ("zebra", "2.jpg"), ("zebra", "3.jpg")]
    assert [path.name for path in find_photos([tmp_path / "d"])] == ["1.jpg", "2.jpg", "3.jpg"]


@pytest.mark.parametrize("array", [np.zeros((3, 8, 8)), np.full((8, 8, 3), 2.0), np.zeros(5)])
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(kgzsl.KgzslError, match="rows by columns by RGB"):
        open_photo(HeldPhoto("photo 1", array), 224)
