"""The general nouns take photos of other things, and leave the candidates' own."""

import pytest

import kgzsl
from kgzsl._util.paths import PHOTOS
from kgzsl.learn.methods.blend.nouns import kinds_of

ZEBRA, SCORPION = "n02391049", "n01770393"


def answers_among(store, tmp_path, rows, photos):
    (table := tmp_path / "t.csv").write_text("\n".join(["name,parent", *rows]))
    kgzsl.load_taxonomy(store, table)
    kgzsl.train(store)
    return [each.answer and each.answer.ref.label for each in kgzsl.predict(store, photos)]


def seen_photos(data, *wnids):
    return [p for wnid in wnids for p in sorted((data / "photos/imagenet" / wnid).iterdir())[:4]]


def test_a_noun_for_something_else_in_the_photo_does_not_take_it(store, tmp_path):
    assert answers_among(store, tmp_path, ["cup,", "truck,"], PHOTOS / "coffee.jpg") == ["cup"]


def test_a_broad_class_keeps_the_photos_of_its_kinds(data, store, tmp_path):
    photos = [*seen_photos(data, ZEBRA, SCORPION), PHOTOS / "coffee.jpg"]
    *own, other = answers_among(store, tmp_path, ["Animals,", "person,", "vehicle,"], photos)
    assert set(own) - {"one of the candidates"} == {"Animals"}
    assert other is None


def test_a_category_does_not_pass_strangers_off_as_its_members(data, store, tmp_path):
    rows = ["lion,mammal", "rabbit,mammal", "SKU 17,scorpion"]
    answers = answers_among(store, tmp_path, rows, seen_photos(data, ZEBRA, SCORPION))
    assert answers == [*[None] * 4, *["SKU 17"] * 4]


@pytest.mark.parametrize(
    ("name", "kind", "other"),
    [
        ("Big cats", "tiger", "cat"),
        ("wild_animal", "crab", "apple"),
        ("person", "hiker", "tiger"),  # which has the sense of a fierce one
        ("people", "selfie", "dog"),
        ("passion fruit", None, "apple"),
    ],
)
def test_the_kinds_of_a_class_come_from_wordnet_and_the_themes(name, kind, other):
    kinds = kinds_of([name])
    assert kind in kinds if kind else not kinds
    assert other not in kinds
