import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Font
from PIL import Image

import kgzsl
from kgzsl import KgzslError
from kgzsl._util.tables import read_rows
from kgzsl.datasets import open_dataset
from kgzsl.encoders.finding import find_photos
from kgzsl.encoders.photos import UnreadablePhotoError, open_photo
from kgzsl.learn.split import listed
from tests.reliability import orchard

TINY_BACKBONE = "efficientnet_b0.ra_in1k"
GREY = Image.linear_gradient("L").resize((64, 48))
COLOUR = Image.merge("RGB", [GREY, GREY.rotate(90), GREY.rotate(180)])
WHITE = Image.new("RGB", GREY.size, "white")
DEEP = Image.fromarray(np.asarray(GREY).astype(np.uint16) * 257)


def turned(turn, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return COLOUR.transpose(turn), {"exif": exif}, COLOUR


PHOTOS = {
    "left.jpg": turned(Image.ROTATE_90, 6),
    "right.webp": turned(Image.ROTATE_270, 8),
    "upside-down.png": turned(Image.ROTATE_180, 3),
    "mirrored.tif": turned(Image.FLIP_LEFT_RIGHT, 2),
    "bad-exif.jpg": (COLOUR, {"exif": b"Exif\0\0II*\0\xff\xff"}, COLOUR),
    "grey.jpg": (GREY, {}, GREY),
    "cmyk.jpg": (COLOUR.convert("CMYK"), {}, COLOUR),
    "progressive.JPEG": (COLOUR, {"progressive": True}, COLOUR),
    "opaque.PNG": (COLOUR.convert("RGBA"), {}, COLOUR),
    "clear.png": (Image.new("RGBA", GREY.size), {}, WHITE),
    "clear-grey.png": (Image.new("LA", GREY.size), {}, WHITE),
    "clear-palette.gif": (Image.new("P", GREY.size), {"transparency": 0}, WHITE),
    "deep.png": (DEEP, {}, GREY),
    "deep.tiff": (DEEP, {}, GREY),
    "plain.WebP": (COLOUR, {}, COLOUR),
    "really-png.jpg": (COLOUR, {"format": "PNG"}, COLOUR),
}


@pytest.mark.parametrize("name", PHOTOS)
def test_a_photo_is_read_as_it_is_shown(tmp_path, name):
    image, options, shown = PHOTOS[name]
    image.save(tmp_path / name, **options)
    (path,) = find_photos([tmp_path])
    difference = np.asarray(open_photo(path, 224), float) - np.asarray(shown.convert("RGB"))
    assert np.abs(difference).mean() < 6


def test_stray_files_and_a_link_back_add_no_photos(photo, tmp_path):
    real = photo("deep/real.jpg")
    for name in [".DS_Store", "Thumbs.db", "._real.jpg", "notes.txt", "__MACOSX/real.jpg"]:
        photo(name, format="JPEG")
    (tmp_path / "deep/up").symlink_to(tmp_path)
    assert list(find_photos([tmp_path])) == [real]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("share", [0, 0.01, 0.8])
def test_a_cut_photo_is_named(photo, format, share):
    path = photo("cut.jpg", format=format)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(UnreadablePhotoError, match=r"cut\.jpg"):
        open_photo(path, 224)


def test_postscript_is_never_run(photo):
    with pytest.raises(UnreadablePhotoError, match="not a known image format"):
        open_photo(photo("program.jpg", format="EPS"), 224)


def test_every_command_names_a_broken_photo_and_goes_on(fruit, files, photo, cli, tmp_path):
    for seed, name in enumerate(["lemon", "apple", "lime"] * 2):
        photo(f"photos/{name}/{seed}.jpg", seed)
        (tmp_path / "photos" / name / "broken.jpg").write_text("no photo")
    folder, backbone = tmp_path / "photos", ["--backbone", TINY_BACKBONE]
    training = ["--vectors", files / "words.txt", "--unseen", files / "unseen.txt", *backbone]
    for arguments, output in [
        (["train", "--images", folder, *training], "2 seen"),
        (["embed", folder, tmp_path / "all.safetensors", *backbone], "6 photos"),
        (["evaluate", folder], "lime 2 100.0%"),
        (["predict", folder], "5.jpg"),
    ]:
        result = cli(fruit, *arguments, status=1)
        assert "broken.jpg" in result.stderr
        assert output in " ".join(result.stdout.split())

    kgzsl.add(fruit, "lime", images=folder / "lime/2.jpg")
    fruit.export(tmp_path / "all.trig")
    restored = kgzsl.KnowledgeStore(tmp_path / "restored")
    kgzsl.load_rdf(restored, tmp_path / "all.trig")
    assert orchard.content(restored) == orchard.content(fruit)
    old, new = (
        kgzsl.predict(one, folder / "lime/5.jpg").render("json") for one in (fruit, restored)
    )
    assert old == new


GRAPHS = {
    "a cycle": ":fruit rdfs:subClassOf :lime .",
    "its own parent": ":lime rdfs:subClassOf :lime .",
    "several parents": ":lime rdfs:subClassOf :sour . :sour rdfs:subClassOf :fruit .",
    "an isolated class": ":stone a owl:Class .",
    "other languages": ':lime rdfs:label "Limette"@de, "ライム"@ja .',
    "blank nodes": ':lime rdfs:subClassOf [ rdfs:label "sour" ] . [] rdfs:subClassOf :citrus .',
    "a label twice": ':other rdfs:subClassOf :fruit ; rdfs:label "citrus"@en .',
    "no labels": None,
}


@pytest.mark.parametrize("form", GRAPHS)
def test_an_untidy_graph_trains_and_explains(store, files, turtle, form):
    unlabelled = orchard.HIERARCHY.replace("rdfs:label", ":note")
    kgzsl.load_rdf(store, turtle(orchard.HIERARCHY + GRAPHS[form] if GRAPHS[form] else unlabelled))
    orchard.train(store, files)
    assert kgzsl.evaluate(store, files / "test.npz").accuracy == 1
    (explanation,) = kgzsl.explain(store, "lime")
    assert explanation.imscs[0].ref.label in ("lemon", "orange")
    assert "lime" in explanation.text.lower()


def test_a_label_of_two_classes_is_not_guessed(fruit, files, turtle):
    kgzsl.load_rdf(fruit, turtle(':linden a owl:Class ; rdfs:label "lime" .'))
    with pytest.raises(KgzslError, match=r"(?s)ambiguous.*org/lime.*org/linden"):
        orchard.train(fruit, files)


@given(st.sampled_from(orchard.SEEN[:4]), st.from_regex(r"\A(\d{1,3}[._])?\Z"), st.randoms())
def test_a_name_is_found_however_it_is_numbered_and_cased(orchard_master, name, number, dice):
    typed = "".join(dice.choice([c, c.upper()]) for c in name + dice.choice(["", "s", " "]))
    assert orchard_master.find(number + typed).label == name


@given(st.text())
def test_any_text_finds_a_class_or_gets_a_message(orchard_master, text):
    try:
        assert orchard_master.find(text).node in orchard_master.classes
    except KgzslError as error:
        assert "class" in str(error)


def test_a_workbook_may_have_formatted_cells_far_from_its_table(fruit, tmp_path):
    book = Workbook()
    for row in [["Lime"], [], [" quinces "]]:
        book.active.append(row)
    book.active["XFD1048576"].font = Font(bold=True)
    book.save(tmp_path / "list.xlsx")
    assert read_rows(tmp_path / "list.xlsx") == [["Lime"], ["quinces"]]
    assert {ref.label for ref in listed(fruit, tmp_path / "list.xlsx")} == {"lime", "quince"}


@pytest.mark.parametrize("rows", ["", "lime,\n"])
def test_labels_without_classes_are_refused(fruit, files, tmp_path, rows):
    (tmp_path / "labels.csv").write_text("name,wnid\n" + rows)
    with pytest.raises(KgzslError, match="a name and a wnid"):
        orchard.train(fruit, files, labels=tmp_path / "labels.csv")


@pytest.mark.parametrize("dtype", ["float16", "float64", ">f4"])
def test_features_as_numpy_saves_them(fruit, files, tmp_path, dtype):
    clean = np.load(files / "test.npz")
    classes, labels = np.unique(clean["labels"], return_inverse=True)
    arrays = {
        "features": np.asfortranarray(clean["features"], dtype),
        "classes": classes.astype("S"),
    }
    np.savez_compressed(tmp_path / "a.npz", labels=labels[:, None] * 1.0, **arrays)
    assert kgzsl.evaluate(fruit, shutil.move(tmp_path / "a.npz", tmp_path / "a.NPZ")).accuracy == 1
    np.savez(tmp_path / "a.npz", labels=labels / 2, **arrays)
    with pytest.raises(KgzslError, match="whole number"):
        open_dataset(tmp_path / "a.npz")


@pytest.mark.parametrize("heading", ["class", "Name", "Unseen classes:", "WNID", "# Fruit to try"])
def test_a_class_list_may_have_a_heading(fruit, tmp_path, heading, caplog):
    (tmp_path / "list.txt").write_text(f"{heading}\nlime\nquince\n")
    assert {ref.label for ref in listed(fruit, tmp_path / "list.txt")} == {"lime", "quince"}
    assert ("as the heading" in caplog.text) != heading.startswith("#")


def test_any_other_title_in_a_class_list_is_named(fruit, tmp_path):
    (tmp_path / "list.txt").write_text("Fruit to try\nlime\n")
    with pytest.raises(KgzslError, match=r"Fruit to try.*list\.txt; if it is a title"):
        listed(fruit, tmp_path / "list.txt")
