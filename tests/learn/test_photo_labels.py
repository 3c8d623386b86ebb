"""Photos that a table or COCO's JSON labels, and photos without labels."""

import json
import shutil

import numpy as np
import pytest
from scipy.io import savemat

import kgzsl
from kgzsl import KgzslError
from kgzsl.datasets import open_dataset
from tests.conftest import SMALL

CLEAN = {"a.png": "okapi", "b.png": "emu"}


@pytest.fixture
def files(tmp_path):
    """Write a file, beside these photos, which are never opened."""

    def write(name, content, photos=CLEAN):
        for path in [tmp_path / name, *(tmp_path / photo for photo in photos)]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write


def labels(path):
    data = open_dataset(path)
    return {photo.name: data.name_of(photo) for photo in data.photos(data.names)}


def coco(labelled, id=int):
    """`labelled` has each file's labels."""
    names = sorted({name for its in labelled.values() for name in its})
    return {
        "info": {},
        "images": [{"id": id(n), "file_name": file} for n, file in enumerate(labelled)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(names)],
        "annotations": [
            {"image_id": id(n), "category_id": names.index(name)}
            for n, its in enumerate(labelled.values())
            for name in its
        ],
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labels.csv", "filename,label\na.png,okapi\nb.png,emu\n"),
        ("labels.csv", "Zoo, 2024\nSpecies;Site;Image path\nokapi;3;.\\A.PNG\nemu;4;./b.png\n"),
        ("labels.csv", "id,breed\na,okapi\nb,emu\n"),
        ("labels.csv", "Datei,Art\na.png,okapi\nb.png,emu\n"),
        ("labels.csv", "Datei,Ort,label\na.png,Zoo,okapi\nb.png,Zoo,emu\n"),
        ("labels.csv", "file,label,class_name\na.png,0,okapi\nb.png,1,emu\n"),
        ("labels.csv", "file,class,genus,species\na.png,Mammalia,O,okapi\nb.png,Aves,D,emu\n"),
        ("labels.tsv", "okapi\ta.png\nemu\tb.png\nemu\tb.png\n"),
        ("labels.txt", "a.png okapi\nb.png emu\n"),
        ("labels.json", CLEAN),
        (
            "metadata.jsonl",
            "\n".join(json.dumps({"file_name": f, "label": n}) for f, n in CLEAN.items()),
        ),
        ("_annotations.coco.json", coco({"a.png": ["okapi", "okapi"], "b.png": ["emu"]})),
        ("annotations.json", coco({"a.png": ["okapi"], "b.png": ["emu"]}, "uuid-{}".format)),
    ],
)
def test_a_file_of_labels_is_given_or_found_in_its_folder(files, name, content):
    path = files(name, content)
    assert labels(path) == labels(path.parent) == CLEAN


def test_cocos_photos_lie_beside_its_annotations(files):
    photos = ["val2017/a.png", "train2017/a.png"]
    content = coco({"a.png": ["okapi"]})
    data = open_dataset(files("annotations/instances_val2017.json", content, photos))
    assert [photo.parent.name for photo in data.photos(["okapi"])] == ["val2017"]
    with pytest.raises(KgzslError, match=r"could be those in .*train2017.*val2017"):
        open_dataset(files("annotations/instances.json", content, photos))


def test_photos_that_cannot_be_used_are_counted(files, caplog):
    content = coco({"a.png": ["okapi"], "b.png": ["emu", "okapi"], "c.png": [], "d.png": ["emu"]})
    assert labels(files("c.json", content, ["a.png", "b.png", "c.png"])) == {"a.png": "okapi"}
    for notice in ["several labels: b.png", "no label: c.png", "1 of the 4 photos", ": d.png"]:
        assert notice in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("l.csv", "file,okapi,emu\na.png,1,0\nb.png,0,1\n", "which column .* okapi, emu"),
        ("l.csv", "a.png,okapi,3\n", "no header row"),
        ("l.csv", "file,label\nz.png,okapi\n", "none of the photos .* z.png"),
        ("l.csv", "file,label\n,okapi\n", "no file"),
        ("l.csv", "file,label\n", "lists no photos"),
        ("l.csv", "file,label\na.png,\n", "exactly one label"),
        ("l.csv", "name,parent\nokapi,mammal\n", "does not say which photo"),
        ("l.json", coco({"a.png": ["okapi"]}) | {"categories": []}, "category_id 0"),
        ("l.json", {"images": [{"id": 1}], "annotations": []}, "file_name"),
        ("l.json", '{"images": [', "not valid JSON"),
    ],
)
def test_a_refusal_names_the_cause(files, name, content, cause):
    with pytest.raises(KgzslError, match=cause):
        open_dataset(files(name, content))


def test_class_folders_may_hold_the_table_that_maps_their_names(files):
    path = files("labels.csv", "name,wnid\nemu,n01519873\n", ["okapi/a.png", "emu/b.png"])
    assert labels(path.parent) == CLEAN


def test_a_camera_traps_empty_frames_are_no_class(files, shapes_master):
    path = files("cct.json", coco({"a.png": ["red_circle"], "b.png": ["empty"]}, str))
    classes = open_dataset(path).classes(None, shapes_master.find)
    assert [ref.label for ref in classes.values()] == ["red circle"]


def flattened(folder, target):
    target.mkdir()
    found = {f"{p.parent.name} {p.name}": p for p in sorted(folder.glob("*/*"), reverse=True)}
    for name, photo in found.items():
        shutil.copy(photo, target / name)
    return {name: photo.parent.name for name, photo in found.items()}


def test_tables_train_evaluate_and_embed_as_folders_do(shapes, shapes_folder, tmp_path):
    rows = flattened(shapes_folder / "train", tmp_path / "train").items()
    (tmp_path / "train/labels.csv").write_text("\n".join(map(",".join, [("file", "label"), *rows])))
    run = kgzsl.train(shapes, backbone=SMALL, images=tmp_path / "train", device="cpu")
    for name, array in kgzsl.store.Run(shapes, "some").arrays().items():
        np.testing.assert_allclose(run.arrays()[name], array, atol=1e-4)

    rows = flattened(shapes_folder / "test", tmp_path / "images").items()
    (tmp_path / "test.json").write_text(json.dumps(coco({file: [name] for file, name in rows})))
    saved = kgzsl.embed(tmp_path / "test.json", tmp_path / "f.safetensors", backbone=SMALL)
    forms = [shapes_folder / "test", tmp_path / "test.json", saved.path]
    results = [kgzsl.evaluate(shapes, data, generalized=True) for data in forms]
    assert {(result.photos, result.harmonic) for result in results} == {(18, results[0].harmonic)}


def test_unlabelled_photos_are_embedded_for_predict(shapes_master, shapes_folder, tmp_path):
    folder = shapes_folder / "test/green circle"
    saved = kgzsl.embed(folder, tmp_path / "f.safetensors", backbone=SMALL).path
    direct, later = (
        json.loads(kgzsl.predict(shapes_master, p).render("json")) for p in (folder, saved)
    )
    assert [photo["image"] for photo in later] == ["8.png", "9.png"]
    assert [p["answer"]["class"] for p in later] == [p["answer"]["class"] for p in direct]
    for data in (folder, saved):
        with pytest.raises(KgzslError, match="have no labels"):
            kgzsl.evaluate(shapes_master, data)


def test_xlsa_splits_need_no_test_photos_of_seen_classes(tmp_path):
    def save(**splits):
        names = np.array([["a"], ["b"]], dtype=object)
        savemat(
            tmp_path / "att_splits.mat", {"allclasses_names": names, "att": np.eye(2), **splits}
        )
        savemat(tmp_path / "res101.mat", {"features": np.eye(3), "labels": [[1], [1], [2]]})
        return tmp_path / "res101.mat"

    data = open_dataset(save(trainval_loc=[[1], [2]], test_unseen_loc=[[3]]))
    assert [names for _, names in data.batches("ab", "test", "", None)] == [["b"]]
    with pytest.raises(KgzslError, match=r"att_splits\.mat lacks trainval_loc"):
        open_dataset(save(test_unseen_loc=[[3]]))
