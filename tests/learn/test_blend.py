"""The default learner, with a real vision-language backbone."""

import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

import kgzsl
from kgzsl import KgzslError, defaults
from kgzsl._util.paths import PHOTOS
from kgzsl.encoders.batches import embed_at_once
from kgzsl.encoders.photos import HeldPhoto
from kgzsl.encoders.texts import embed_prompts
from kgzsl.learn import prompts
from kgzsl.store.facts import looks
from tests.conftest import SMALL, draw

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture
def embedded(monkeypatch):
    """The texts that training asks the text tower for."""
    texts = []

    def embed(new, *arguments):
        texts.extend(new)
        return embed_prompts(new, *arguments)

    monkeypatch.setattr(prompts, "embed_prompts", embed)
    return texts


def test_a_taxonomy_alone_classifies_and_explains(shapes, shapes_folder):
    run = kgzsl.Run(shapes, "none")
    assert (run.settings["model"], len(run.seen), len(run.unseen)) == ("blend", 0, 13)
    assert kgzsl.evaluate(shapes, shapes_folder / "test", run=run).accuracy > 0.8
    (explanation,) = kgzsl.explain(shapes, "red circle", run=run)
    assert "“a plain red circle on a pale ground”" in explanation.sentences[0].text
    assert explanation.text.endswith("by its name, its category (circle) and its description.")
    cited = explanation.evidence[-1].triples
    assert len(cited) == 2 and all(triple in shapes for triple in cited)
    assert "only means that you gave no photo" in repr(run)
    (shapes_folder / "explained.ttl").write_text(kgzsl.explain(shapes).render("turtle"))
    kgzsl.load_rdf(shapes, shapes_folder / "explained.ttl")
    assert kgzsl.check(shapes).ok


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_photos_of_some_classes_reach_the_others(shapes, shapes_folder, device):
    options = {"backbone": SMALL, "images": shapes_folder / "train", "device": device}
    run = kgzsl.train(shapes, **options)
    assert len(run.seen) == 6
    assert run.fitted.keys() == {"text_weight", "photo_weight", "allowance", "shrinkage"}
    assert not run.fitted.keys() & run.options.keys()
    assert kgzsl.evaluate(shapes, shapes_folder / "test", generalized=True).harmonic > 0.8
    (explanation,) = kgzsl.explain(shapes, "green square")
    assert {imsc.ref.label for imsc in explanation.imscs[:2]} == {"red square", "blue square"}
    again = kgzsl.train(shapes, **options).arrays()
    for name, array in run.arrays().items():
        np.testing.assert_allclose(array, again[name], atol=0 if device == "cpu" else 1e-3)


def test_prompts_word_what_the_store_says(shapes, tmp_path, embedded):
    (table := tmp_path / "traits.csv").write_text(
        "class,attribute\nred circle,thick rim\nred circle,no corners\nred circle,eats fish"
    )
    kgzsl.load_attributes(shapes, table)
    kgzsl.train(shapes, backbone=SMALL, prompt="a drawing of one {}")
    assert [text for text in embedded if "red circle" in text] == [
        "a drawing of one red circle.",
        "a drawing of one red circle, a type of circle (shape).",
        "a drawing of one red circle: a plain red circle on a pale ground",
        "a drawing of one red circle with thick rim.",
    ]
    assert len(embedded) == len(set(embedded))


def test_add_embeds_only_the_new_class_and_keeps_a_users_templates(shapes, tmp_path, embedded):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts/parent.jinja").write_text("{{ name }}, eine Art {{ parents[0] }}")
    kgzsl.train(shapes, backbone=SMALL, templates=tmp_path)
    embedded.clear()
    kgzsl.add(shapes, "{{ 7 * 7 }}", parent="circle")
    assert embedded == ["a photo of a {{ 7 * 7 }}.", "{{ 7 * 7 }}, eine Art circle"]


@pytest.mark.parametrize(
    ("description", "kept"),
    [
        ("Rows of boats at docks.", "Rows of boats at docks"),
        ("Eine runde, gelbe Frucht", "Eine runde, gelbe Frucht"),
        (
            "Sweet in taste. The peel is dark green, and it is used in pies.",
            "The peel is dark green",
        ),
        ("The red pear is good to eat. Store it cool.", ""),
    ],
)
def test_only_what_a_description_says_of_looks_is_kept(description, kept):
    assert looks(description, "red pear") == kept


def test_the_parts_of_a_score_are_those_of_its_formula(shapes):
    """The formula is worked out here from the stored arrays and from freshly embedded prompts."""
    classifier = kgzsl.Classifier(shapes, classes=["green circle", "green square"], run="some")
    run, picture = classifier.run, draw("green circle", 8)
    arrays = {name: torch.from_numpy(array).double() for name, array in run.arrays().items()}
    row, weights = run.classes[shapes.find("green circle").node], run.fitted
    x = normalize(embed_at_once(classifier.encoder, [HeldPhoto("", picture)]).features)[0].double()
    start = "a photo of a green circle"
    texts = {
        "name": (0.5, f"{start}."),
        "parent": (1.0, f"{start}, a type of circle (shape)."),
        "description": (2.5, f"{start}: a plain green circle on a pale ground"),
    }
    vectors = embed_prompts([text for _, text in texts.values()], SMALL, torch.device("cpu"))
    shares = {fact: weight / 4 for fact, (weight, _) in texts.items()}
    vectors = dict(zip(texts, vectors.half().double(), strict=True))
    offsets = {f: shares[f] * arrays["slope"] * (vectors[f] - arrays["text_centre"]) for f in texts}
    for column, node in enumerate(run.seen):
        label = shapes.classes.label(node)
        offsets[label] = arrays["transfer"][row, column] * arrays["residuals"][column]
    mean, precision = sum(offsets.values()), arrays["precision"]
    pull = weights["photo_weight"] * (x - arrays["centre"]) @ precision
    expected = {k: pull @ v / (mean @ precision @ mean).sqrt() for k, v in offsets.items()}
    for fact in texts:
        expected[fact] += weights["text_weight"] * shares[fact] * x @ vectors[fact]
    expected = {k: float(v) for k, v in expected.items()} | {"allowance": arrays["allowances"][row]}

    prediction = classifier(picture, explain=True)
    reasons, (best, second) = prediction.reasons, prediction.guesses
    assert (best.ref.label, best.score) == ("green circle", approx(sum(expected.values())))
    for part in reasons.contributions:
        key = part.ref.label if part.kind == "seen class" else part.kind
        assert part.amount == approx(expected.pop(key))
    assert not expected.keys() & texts.keys()
    assert reasons.remainder == approx(sum(expected.values()))
    lead = sum(part.amount for part in reasons.differences) + reasons.other_differences
    assert lead == approx(best.score - second.score)


def approx(value):
    return pytest.approx(float(value), abs=2e-3)


def test_example_photos_count_as_training_photos_do(shapes, shapes_folder, tmp_path):
    """A name that tells nothing is learned from photos alone, and is not taken for a stranger."""
    kgzsl.add(shapes, "SKU 17", parent="shape")
    (folder := tmp_path / "train/SKU 17").mkdir(parents=True)
    for seed in range(3):
        draw("orange triangle", seed).save(folder / f"{seed}.png")
    kgzsl.train(shapes, backbone=SMALL, images=folder.parent, run="trained")
    kgzsl.add(shapes, "SKU 17", images=folder, run="none")
    trained, added = (
        kgzsl.Classifier(shapes, run=run)(draw("orange triangle", 9)) for run in ("trained", "none")
    )
    assert added.answer and added.label == "SKU 17"
    assert added.guesses[0].score == approx(trained.guesses[0].score)
    (red,) = kgzsl.predict(shapes, shapes_folder / "test/red circle/8.png", run="none")
    assert red.label == "red circle"


def test_a_run_is_stale_when_a_prompt_would_change(shapes, turtle):
    circle = shapes.find("circle").node
    kgzsl.train(shapes, backbone=SMALL, facts="name", run="names")
    kgzsl.load_rdf(shapes, turtle(f'{circle} skos:definition "Good to eat. Store it cool." .'))
    assert kgzsl.Run(shapes, "none").stale_sources() == []
    kgzsl.load_rdf(shapes, turtle(f'{circle} skos:definition "a round outline" .'))
    assert kgzsl.Run(shapes, "none").stale_sources() == ["graph.ttl"]
    assert kgzsl.Run(shapes, "names").stale_sources() == []


def test_a_taxonomy_in_another_language_works(store, tmp_path):
    (table := tmp_path / "dinge.csv").write_text(
        "name,parent,description\nKatze,Tier,ein Haustier mit Schnurrhaaren\nWaschbär,Tier,\n"
        "Hund,Tier,\nKaffeetasse,Geschirr,\nGabel,Geschirr,\n",
        encoding="utf-8",
    )
    kgzsl.load_taxonomy(store, table)
    assert kgzsl.train(store).backbone == defaults.BACKBONE
    labels = [prediction.label for prediction in kgzsl.predict(store, PHOTOS)]
    assert labels == ["Katze", "Kaffeetasse", "Waschbär"]


@pytest.mark.parametrize("model", ["kernel", "azsl-d", "dgp"])
def test_the_papers_learners_take_these_features_and_prompts(shapes, shapes_folder, model):
    epochs = {} if model == "kernel" else {"epochs": 60}
    run = kgzsl.train(shapes, model, backbone=SMALL, images=shapes_folder / "train", **epochs)
    assert run.options["vectors"] == "prompts"
    assert "logits_per_deviation" in run.fitted
    assert kgzsl.evaluate(shapes, shapes_folder / "test").accuracy > 0.6


@pytest.mark.parametrize(
    "options",
    [
        {"backbone": "resnet50.tv_in1k"},
        {"vectors": "names"},
        {"seen": ["lion", "lynx"]},
        {"smoothing": 0.1},
    ],
)
def test_the_papers_options_choose_the_papers_setting(cats, options):
    run = kgzsl.train(cats, **options)
    assert (run.options["model"], run.backbone) == ("kernel", defaults.PAPERS_BACKBONE)
    assert run.unseen_means == "never trained on"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": "an aerial photo"}, "needs one {}"),
        ({"facts": "colour"}, "some of name"),
        ({"model": "blend", "backbone": "resnet50.tv_in1k"}, "backbone that reads text"),
        ({"backbone": "resnet50.tv_in1k", "prompt": "a {}"}, "backbone that reads text"),
        ({"model": "azsl-d"}, "needs seen classes"),
    ],
)
def test_options_that_do_not_go_together_are_refused(shapes, options, message):
    with pytest.raises(KgzslError, match=message):
        kgzsl.train(shapes, **{"backbone": SMALL} | options)


@pytest.mark.parametrize("open", [False, True])
def test_training_photos_are_known_by_content(shapes, shapes_folder, tmp_path, open, caplog):
    saved = kgzsl.embed(shapes_folder / "train", tmp_path / "f.safetensors", backbone=SMALL).path
    with pytest.raises(KgzslError, match="cannot test it"):
        kgzsl.evaluate(shapes, saved, run="some", open=open)
    (mixed := tmp_path / "mixed/red circle").mkdir(parents=True)
    for seed in [0, 1, 7]:
        draw("red circle", seed).save(mixed / f"copy {seed}.bmp")
    assert kgzsl.evaluate(shapes, mixed.parent, run="some", open=open).photos == 1
    assert "learned from: 2" in caplog.text
