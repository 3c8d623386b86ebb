"""`diff` shows what a change did, to the class itself and to the others."""

import json
import re

import pytest

import kgzsl
from kgzsl import KgzslError, KnowledgeStore, Run
from tests.conftest import SMALL


def test_it_shows_that_an_edit_of_one_class_took_anothers_photos(shapes, shapes_folder, cli):
    photos = shapes_folder / "test"
    before = kgzsl.evaluate(shapes, photos).per_class
    kgzsl.edit(shapes, "red circle", description="a dull brown blot")
    kgzsl.edit(shapes, "green triangle", name="red disc", description="a plain red circle")
    after = kgzsl.evaluate(shapes, photos).per_class

    found = kgzsl.diff(shapes, "none@oldest", images=photos)

    assert {o.ref: (o.before, o.after) for o in found.outcomes} == {
        ref: (before[ref], after[ref]) for ref in before
    }
    (loser,) = (outcome for outcome in found.outcomes if outcome.ref.label == "red circle")
    assert (loser.before, loser.after) == (1, 1 - loser.lost_to[0].photos / 2)
    assert [flow.ref.label for flow in loser.lost_to] == ["red disc"]
    assert {move.ref.label for move in found.moved} == {"red circle", "red disc"}
    said = cli(shapes, "diff", "--images", photos).stdout
    assert "From none@previous to none" in said
    assert "red disc, name\n  - green triangle\n  + red disc" in said
    assert "dull brown blot" not in said
    assert re.search(r"red circle +2 +100% +\d+% +lost \d to red disc", said)


def test_two_runs_differ_in_settings_and_facts(shapes, shapes_folder, cli):
    kgzsl.edit(shapes, "green square", attributes="dots", parent="shape")
    found = json.loads(cli(shapes, "diff", "some", "none", "--format", "json").stdout)
    assert [(f["label"], f["kind"], f["before"], f["after"]) for f in found["facts"]] == [
        ("green square", "parents", ["square"], ["shape"]),
        ("green square", "attributes", [], ["dots"]),
    ]
    assert "photo_weight" in {setting["name"] for setting in found["settings"]}
    assert len(found["moved"]) == 10
    assert "Nothing differs" in cli(shapes, "diff", "some", "some").stdout
    with pytest.raises(KgzslError, match="did not learn from"):
        kgzsl.diff(shapes, "some", "none", images=shapes_folder / "train")
    with pytest.raises(KgzslError, match="no earlier state"):
        kgzsl.diff(shapes, "some")


def test_a_removed_class_is_named_and_its_photos_are_followed(shapes, shapes_folder):
    kgzsl.remove(shapes, "red circle")
    found = kgzsl.diff(shapes, images=shapes_folder / "test")
    assert [ref.label for ref in found.removed] == ["red circle"]
    first = found.outcomes[0]
    assert (first.ref.label, first.before, first.after) == ("red circle", 1, None)


def test_runs_on_different_backbones_are_compared_on_photos(cats, photo, tmp_path):
    photo("test/serval/a.png", 1), photo("test/ocelot/a.png", 2)
    kgzsl.train(cats, "kernel", run="a")
    kgzsl.train(cats, backbone=SMALL, unseen=["serval", "ocelot"], facts="name", run="b")
    found = kgzsl.diff(cats, "a", "b", images=tmp_path / "test")
    assert (found.moved, len(found.outcomes), found.candidates) == ([], 2, 2)
    assert "different backbones" in str(found)


def test_strengths_differ_where_the_learner_reads_them(cats, tmp_path):
    for run, strength in [("a", 0.9), ("b", 0.6)]:
        (tmp_path / "traits.csv").write_text(f"class,spots\nserval,{strength}\nlion,0.1\n")
        kgzsl.load_attributes(cats, tmp_path / "traits.csv")
        kgzsl.train(cats, "kernel", run=run)
    (fact,) = kgzsl.diff(cats, "a", "b").facts
    assert (fact.ref.label, fact.kind) == ("serval", "strengths")
    assert (fact.before, fact.after) == (["spots: 0.9"], ["spots: 0.6"])
    kgzsl.train(cats, backbone=SMALL, facts="name", run="blend")
    assert kgzsl.diff(cats, "a", "blend").facts == []


def test_earlier_states_are_bounded_and_travel_with_an_export(shapes, tmp_path):
    def files(store):
        return len(list(store.path.glob(f"{store.generation}/arrays/*")))

    count = files(shapes)
    for colour in ["pink", "grey", "tan", "black"]:
        kgzsl.edit(shapes, "red circle", description=f"a {colour} circle")
        shapes.export(tmp_path / "all.trig")
    assert files(shapes) == len(list(tmp_path.glob("all.trig.arrays/*"))) == count + 2
    kgzsl.load_rdf(restored := KnowledgeStore(tmp_path / "restored"), tmp_path / "all.trig")
    (fact,) = kgzsl.diff(restored).facts
    assert (fact.before, fact.after) == (["a tan circle"], ["a black circle"])
    kgzsl.add(shapes, "pink star", parent="shape")
    assert [ref.label for ref in kgzsl.diff(shapes).added] == ["pink star"]
    kgzsl.remove(shapes, "pink star")
    assert (files(shapes), Run(shapes).earlier) == (count, {})
