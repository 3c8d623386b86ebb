"""A run that embeds a class only once a photo may be of it."""

from dataclasses import replace

import pytest
import torch

import kgzsl
from kgzsl import KgzslError
from kgzsl._util.paths import PHOTOS
from kgzsl.encoders.texts import embed_prompts
from kgzsl.learn.methods.blend import sketches
from kgzsl.model import shortlist
from kgzsl.model.shortlist import ShortlistModel
from kgzsl.model.stored import load_model
from tests.conftest import SMALL

CPU = torch.device("cpu")
CAT = PHOTOS / "cat.jpg"


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(sketches, "MOST_PROMPTS", 300)
    monkeypatch.setattr(sketches, "LANDMARKS", 30)
    monkeypatch.setattr(sketches, "BRANCH", 35)
    monkeypatch.setattr(shortlist, "ROUNDS", (6, 6, 6, 6))
    monkeypatch.setattr(shortlist, "_LEADERS", 8)


@pytest.fixture
def carnivores(tmp_path):
    """With a run `all`, which has embedded every prompt."""
    store = kgzsl.KnowledgeStore(tmp_path / "store")
    kgzsl.load_wordnet(store, root="carnivore.n.01")
    kgzsl.train(store, backbone=SMALL, run="all", embed="all", device="cpu")
    return store


def like_photos(*names):
    return embed_prompts([f"a blurry picture of my {name}" for name in names], SMALL, CPU)


def test_very_many_classes_get_the_same_best_scores_from_few_prompts(carnivores, monkeypatch):
    lazy = load_model(kgzsl.train(carnivores, backbone=SMALL, device="cpu"))
    whole = load_model(kgzsl.Run(carnivores, "all"))
    assert isinstance(lazy, ShortlistModel) and not isinstance(whole, ShortlistModel)
    asked = set()
    monkeypatch.setattr(
        shortlist, "embed_prompts", lambda t, *rest: asked.update(t) or embed_prompts(t, *rest)
    )
    photos = like_photos("tiger", "poodle")

    ours, theirs = (model.scores(photos).topk(3) for model in (lazy, whole))

    assert ours.indices.equal(theirs.indices)
    assert torch.allclose(ours.values, theirs.values, atol=1e-3)
    assert 0 < len(asked) < (whole.prompt_shares > 0).sum() / 4


def test_a_class_is_found_among_its_kin_where_its_sketch_misleads(carnivores):
    run = kgzsl.train(carnivores, backbone=SMALL, embed="shortlist")
    model, tiger = load_model(run), run.classes[carnivores.find("tiger.n.02").node]
    photo = model.embedded([tiger]).texts
    model.class_sketches[tiger] *= -1
    model.prompts[model.prompt_rows[tiger, 0]] *= -1
    on_their_own = replace(model, branches=torch.arange(len(run.classes)))
    assert on_their_own.scores(photo).argmax() != tiger
    assert model.scores(photo).argmax() == tiger


def test_a_photo_scores_alike_in_any_company_and_its_score_splits(carnivores):
    model = load_model(kgzsl.train(carnivores, backbone=SMALL, embed="shortlist"))
    photos = like_photos("otter", "lynx", "beagle", "kettle")
    together = model.scores(photos)
    for photo, scores in zip(photos.split(1), together, strict=True):
        assert torch.allclose(model.scores(photo)[0], scores, atol=1e-3)
        parts = model.parts(photo, int(scores.argmax()))
        assert {"name", "parent"} <= parts.facts.keys()
        assert sum(parts.facts.values()).item() == pytest.approx(scores.max().item(), abs=1e-3)


def test_it_answers_explains_and_follows_corrections(carnivores):
    kgzsl.train(carnivores, backbone=SMALL, run="lazy", embed="shortlist")
    whole, lazy = (kgzsl.predict(carnivores, CAT, run=r, explain=True)[0] for r in ["all", "lazy"])
    assert lazy.guesses[0].ref == whole.guesses[0].ref and lazy.reasons
    assert kgzsl.predict(carnivores, CAT, under="bear.n.01", run="lazy")[0].answer is None

    kgzsl.add(carnivores, "Pixel", parent="domestic cat", images=CAT, run="lazy")

    run = kgzsl.Run(carnivores, "lazy")
    assert isinstance(load_model(run), ShortlistModel) and not run.stale_sources()
    assert "cannot tell" not in kgzsl.explain(carnivores, run=run).render()
    assert kgzsl.predict(carnivores, CAT, run=run)[0].guesses[0].ref.label == "Pixel"


def test_names_that_say_nothing_of_their_prompts_get_no_shortlist(carnivores, tmp_path):
    looks = [ref.label for ref in carnivores.classes.refs(kgzsl.Run(carnivores, "all").unseen)]
    rows = (f"item {n * 7919 % 1000},{label}\n" for n, label in enumerate(looks))
    (table := tmp_path / "codes.csv").write_text("name,description\n" + "".join(rows))
    kgzsl.load_taxonomy(store := kgzsl.KnowledgeStore(tmp_path / "codes"), table)
    run = kgzsl.train(store, backbone=SMALL, device="cpu")
    assert not isinstance(load_model(run), ShortlistModel)
    with pytest.raises(KgzslError, match="auto, all or shortlist"):
        kgzsl.train(store, backbone=SMALL, embed="some")
