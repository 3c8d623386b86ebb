import pytest
import torch
from torch.nn.functional import normalize

import kgzsl
from kgzsl._util.paths import PHOTOS
from kgzsl.learn.look_alikes import nearest
from kgzsl.model.stored import load_model
from tests.conftest import SMALL


def test_look_alikes_are_the_nearest_classes_that_are_neither_above_nor_below(cats):
    run = kgzsl.train(cats, "kernel")
    model, ancestors = load_model(run), run.store.classes.ancestors
    vectors = normalize(torch.cat([model.classifiers, model.mixtures @ model.classifiers]))
    for node, row in run.classes.items():
        cosines = [
            float(vectors[row] @ vectors[column])
            for other, column in run.classes.items()
            if other not in ancestors(node) and node not in ancestors(other)
        ]
        found = run.look_alikes(node)
        best = sorted((cosine for cosine in cosines if cosine >= 0.3), reverse=True)[:2]
        assert [one.similarity for one in found] == pytest.approx(best, abs=1e-3)
        assert all(triple in cats for one in found for triple in one.triples)


@pytest.mark.parametrize("has_photos", [False, True])
def test_remote_classes_and_mere_categories_are_no_look_alikes(store, tmp_path, has_photos):
    rows = "chef,person coffee,drink tea,drink lion,animal tiger,animal oak,tree violin,instrument"
    (tmp_path / "classes.csv").write_text("\n".join(["name,parent", *rows.split()]))
    kgzsl.load_taxonomy(store, tmp_path / "classes.csv")
    kgzsl.train(store, backbone=SMALL, device="cpu")
    if has_photos:
        kgzsl.add(store, "coffee", images=PHOTOS / "coffee.jpg")
        kgzsl.add(store, "tiger", images=PHOTOS / "cat.jpg")
    pairs = {frozenset([row["label"], row["otherLabel"]]) for row in store.query("look-alikes")}
    assert pairs == {frozenset(["coffee", "tea"]), frozenset(["lion", "tiger"])}
    assert "most like" not in kgzsl.explain(store, "chef")[0].text


@pytest.mark.parametrize(
    ("taxonomy", "one", "other"),
    [("land", "freeway", "overpass"), ("grocery", "Lime", "Lemon")],
)
def test_real_look_alikes_stay(store, data, taxonomy, one, other):
    kgzsl.load_taxonomy(store, data / "photos" / taxonomy / "taxonomy.csv")
    run = kgzsl.train(store, backbone=SMALL, device="cpu")
    assert other in [each.ref.label for each in run.look_alikes(store.find(one).node)]


def test_look_alikes_follow_add_and_remove(cats):
    before = kgzsl.train(cats, "kernel").look_alikes(cats.find("lion").node)
    kgzsl.add(cats, "pumapard", parent="big cat", description="offspring of a lion and a tiger")
    assert kgzsl.Run(cats).look_alikes(cats.find("pumapard").node)
    kgzsl.remove(cats, "pumapard")
    assert kgzsl.Run(cats).look_alikes(cats.find("lion").node) == before
    assert all("pumapard" not in str(row) for row in cats.query("look-alikes"))


def test_among_many_classes_nearly_all_get_their_true_neighbour():
    random = torch.Generator().manual_seed(0)
    families = torch.randn(500, 32, generator=random).repeat(16, 1)
    vectors = normalize(families + 0.5 * torch.randn(8000, 32, generator=random))
    found = {row: next(n for n, _ in others if n != row) for row, others in nearest(vectors)}
    true = (vectors[:500] @ vectors.T).topk(2).indices[:, 1].tolist()
    assert len(found) == 8000
    assert sum(found[row] == other for row, other in enumerate(true)) > 0.9 * 500
