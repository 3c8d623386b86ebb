import shutil
import time

import pytest
import torch
from PIL import Image

from kgzsl.encoders import batches, feature_cache
from kgzsl.encoders.batches import embed_at_once, embed_photos
from kgzsl.encoders.feature_cache import FeatureCache, stamps
from kgzsl.encoders.photos import HeldPhoto
from tests.conftest import SMALL

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(feature_cache, "cache_dir", lambda: tmp_path)


@pytest.fixture
def paint(tmp_path):
    def save(name, colour):
        Image.new("RGB", (40, 30), colour).save(tmp_path / name)
        return tmp_path / name

    return save


def features(photos, unreadable=None):
    found = embed_photos(SMALL, CPU, photos, None, [] if unreadable is None else unreadable)
    return torch.cat([batch.features for batch in found])


def test_a_known_photo_needs_no_backbone_under_any_name(paint, tmp_path, monkeypatch):
    red, blue = paint("red.bmp", "red"), paint("blue.bmp", "blue")
    first = features([red, blue])
    monkeypatch.setattr(batches, "load_encoder", None)
    copy = shutil.copy(red, tmp_path / "copy.bmp")
    assert torch.equal(features([blue, copy, blue]), first[[1, 0, 1]])


def test_new_changed_and_broken_photos_keep_their_places(paint, tmp_path):
    red, blue = features([paint("a.bmp", "red"), paint("b.bmp", "blue")])
    (tmp_path / "broken.bmp").write_text("no photo")
    paint("a.bmp", "green")
    unreadable = []
    names = ["a.bmp", "broken.bmp", "b.bmp"]
    changed, same = features([tmp_path / name for name in names], unreadable)
    assert torch.equal(same, blue)
    assert not torch.equal(changed, red)
    assert len(unreadable) == 1


def test_backbones_do_not_share_rows_and_photos_in_memory_leave_none(paint):
    photo = paint("a.bmp", "red")
    one, other = FeatureCache(SMALL, CPU), FeatureCache("resnet50.tv_in1k", CPU)
    assert one.keys(stamps([photo])) != other.keys(stamps([photo]))
    assert not stamps([HeldPhoto("a", photo.read_bytes())])


def test_a_photo_that_changes_while_it_is_read_is_not_kept(paint, monkeypatch):
    def repaint(*arguments):
        paint("a.bmp", "green")
        return embed_at_once(*arguments)

    photo = paint("a.bmp", "red")
    with monkeypatch.context() as patch:
        patch.setattr(batches, "embed_at_once", repaint)
        time.sleep(0.02)  # a tick of the file system's clock
        green = features([photo])
    assert not torch.equal(features([paint("a.bmp", "red")]), green)


def test_the_oldest_rows_make_room(monkeypatch, tmp_path):
    monkeypatch.setattr(feature_cache, "MAX_BYTES", 200_000)
    cache = FeatureCache(SMALL, CPU)
    for number in range(250):
        cache.update({bytes([number]): torch.full([768], float(number))})
    assert cache.get(bytes([0])) is None
    assert cache.get(bytes([249]))[0] == 249
    assert (tmp_path / "photos.sqlite").stat().st_size < 220_000
