"""`add` keeps what it was given, and `remove` undoes it."""

import numpy as np
import pytest

import kgzsl
from kgzsl import KgzslError, Run
from tests.conftest import copy_of

CLIP = "timm/vit_base_patch32_clip_224.openai"


@pytest.fixture(scope="module")
def herd_master(tmp_path_factory):
    folder = tmp_path_factory.mktemp("herd")
    (folder / "herd.csv").write_text("name,parent\nzebra,equine\nhorse,equine\nokapi,giraffid\n")
    store = kgzsl.KnowledgeStore(folder / "store")
    kgzsl.load_taxonomy(store, folder / "herd.csv")
    kgzsl.train(store, backbone=CLIP, run="run")
    return store


@pytest.fixture
def herd(herd_master, tmp_path):
    return copy_of(herd_master, tmp_path / "herd")


def state(store):
    """The graphs, and the latest run's classes, staleness and arrays."""
    run = Run(store)
    arrays = {name: array.tobytes() for name, array in run.arrays().items()}
    return {g.name for g in store.info()}, run.seen, run.unseen, run.stale_sources(), arrays


def photo_counts(store):
    rows = store.select("learn/example-photos")
    return {r["backbone"].value: len(store.arrays(r["file"].value)["features"]) for r in rows}


def test_a_second_add_keeps_the_first(herd, cli):
    cli(herd, "add", "zorse", "--parent", "equine", "--description", "a brown striped horse")
    assert "Replaced" not in cli(herd, "add", "Zorse", "--attribute", "long ears").stderr
    cli(herd, "add", "zorse", "--attribute", "black mane")
    node = herd.find("zorse").node
    assert herd.classes.gloss(node) == "a brown striped horse"
    assert len(herd.query("SELECT * { ?c kg:hasAttribute ?a }")) == 2
    said = cli(herd, "add", "zorse", "--description", "a tan horse", "--parent", "zebra").stderr
    assert "which was: a brown striped horse" in said
    assert "under zebra as well as equine" in said
    assert (herd.classes.names(node), herd.classes.gloss(node)) == (["zorse"], "a tan horse")
    assert len(herd.classes.parents(node)) == 2
    assert Run(herd).stale_sources() == []
    with pytest.raises(KgzslError, match="contradicts"):
        kgzsl.add(herd, "zorse", attributes="no long ears")


def test_photos_add_up_and_each_counts_once(herd, photo, caplog):
    first, second = photo("few/a.png", 1), photo("b.png", 2)
    kgzsl.add(herd, "zorse", parent="equine", images=first)
    kgzsl.add(herd, "zorse", images=second)
    before = state(herd)
    photo("few/copy of b.png", 2)
    kgzsl.add(herd, "zorse", images=first.parent)
    assert (photo_counts(herd), state(herd)) == ({CLIP: 2}, before)
    assert "a.png, copy of b.png" in caplog.text


def test_photos_for_another_backbone_are_kept_beside(cats, photo):
    for options in [{"model": "kernel"}, {"backbone": CLIP, "unseen": ["serval"], "facts": "name"}]:
        kgzsl.train(cats, **options)
        kgzsl.add(cats, "serval", images=photo("a.png"))
    assert list(photo_counts(cats).values()) == [1, 1]
    assert len(kgzsl.remove(cats, "serval")) == 2


@pytest.mark.parametrize("options", [{}, {"unseen": ["okapi", "horse"]}], ids=["all", "listed"])
@pytest.mark.parametrize("has_photos", [False, True])
def test_remove_undoes_add(herd, photo, tmp_path, options, has_photos):
    photo("train/equine/a.png", 5), photo("train/giraffid/a.png", 6)
    images = tmp_path / "train" if has_photos else None
    kgzsl.train(herd, backbone=CLIP, run="run", images=images, **options)
    before, picture = state(herd), photo("a.png")
    kgzsl.add(herd, "zorse", parent="equine", description="a striped horse")
    without_photos = state(herd)
    kgzsl.add(herd, "zorse", images=picture)
    assert Run(herd).is_seen(herd.find("zorse").node)
    assert kgzsl.remove(herd, "zorse photos") == ["zorse photos"]
    assert state(herd) == without_photos
    kgzsl.add(herd, "zorse", images=picture)
    assert kgzsl.remove(herd, "Zorse") == ["zorse", "zorse photos"]
    assert state(herd) == before
    kgzsl.add(herd, "zebra", images=picture)
    assert Run(herd).is_seen(herd.find("zebra").node)
    assert kgzsl.remove(herd, "zebra") == ["zebra photos"]
    assert state(herd) == before


def test_remove_undoes_add_for_a_kernel_run(cats, cli, photo):
    before = kgzsl.train(cats, "kernel")
    cli(cats, "add", "liger cub", "--parent", "lion", "--images", photo("a.png"))
    assert "Removed liger cub, liger cub photos" in cli(cats, "remove", "liger cub").stdout
    after = Run(cats)
    assert (after.unseen, after.fitted, after.stale_sources()) == (before.unseen, before.fitted, [])
    for name, array in before.arrays().items():
        np.testing.assert_allclose(after.arrays()[name], array, atol=1e-6)


def test_remove_undoes_a_table(herd, tmp_path):
    before = state(herd)
    (table := tmp_path / "new.csv").write_text("name,parent\nhinny,equine\n")
    kgzsl.add_table(herd, table)
    kgzsl.remove(herd, "new.csv")
    assert state(herd) == before


def test_a_parent_goes_only_with_its_children(herd):
    before = state(herd)
    kgzsl.add(herd, "zorse", parent="equine")
    kgzsl.add(herd, "zorse foal", parent="zorse")
    with pytest.raises(KgzslError, match="zorse is a parent in zorse foal"):
        kgzsl.remove(herd, "zorse")
    kgzsl.remove(herd, "zorse", "zorse foal")
    assert state(herd) == before


def test_the_store_alone_removes_photos_too_and_leaves_the_run_stale(herd, photo):
    kgzsl.add(herd, "zorse", parent="equine", images=photo("a.png"))
    assert herd.remove("zorse") == Run(herd).stale_sources() == ["zorse", "zorse photos"]


@pytest.mark.parametrize(
    ("options", "change", "is_stale"),
    [
        ({"facts": "name"}, ':x rdfs:subClassOf :y ; rdfs:label "hinny" .', True),
        ({"unseen": ["zebra"]}, ':x rdfs:subClassOf :y ; rdfs:label "hinny" .', False),
        ({"facts": "name"}, 'ZEBRA skos:definition "a striped horse" .', False),
        ({}, 'ZEBRA skos:definition "a striped horse" .', True),
        ({"facts": "name+parent"}, "ZEBRA kg:hasAttribute :stripes .", False),
        ({}, "ZEBRA kg:hasAttribute :stripes .", True),
        ({}, 'ZEBRA skos:altLabel "quagga" .', False),
    ],
)
def test_a_blend_run_is_stale_for_the_facts_that_it_words(herd, turtle, options, change, is_stale):
    kgzsl.train(herd, backbone=CLIP, **options)
    kgzsl.load_rdf(herd, turtle(change.replace("ZEBRA", str(herd.find("zebra").node))))
    assert Run(herd).stale_sources() == (["graph.ttl"] if is_stale else [])


def test_nothing_that_is_shared_holds_an_absolute_path(herd, cli, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo("train/zebra/a.png", 1), photo("train/horse/a.png", 2)
    kgzsl.embed(tmp_path / "train", tmp_path / "train.safetensors", backbone=CLIP)
    kgzsl.train(herd, features=tmp_path / "train.safetensors")
    kgzsl.train(herd, backbone=CLIP, images=tmp_path / "train")
    kgzsl.add(herd, "zorse", parent="equine", images=photo("a.png"))
    for format in ["turtle", "html"]:
        predicted = cli(herd, "predict", "a.png", "--explain", "--format", format).stdout
        (tmp_path / f"predicted.{format}").write_text(predicted)
    kgzsl.load_rdf(herd, tmp_path / "predicted.turtle", format="ttl")
    herd.export(tmp_path / "all.trig")
    kgzsl.report(herd).save(tmp_path / "report.html")
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert [file for file in files if tmp_path.name.encode() in file.read_bytes()] == []
    assert tmp_path.parent.name not in herd.query("SELECT * { GRAPH ?g { ?s ?p ?o } }").render(
        "csv"
    )
