"""The baselines on problems with known answers, and the class knowledge that they read."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize, one_hot
from torch.testing import assert_close

import kgzsl
from kgzsl import KgzslError
from kgzsl.learn.attributes import attribute_table, class_embeddings, signatures
from kgzsl.learn.examples import fit_whitening
from kgzsl.learn.linear import transfer_shares
from kgzsl.learn.methods.baselines.dap import AttributeClassifiers
from kgzsl.learn.methods.baselines.devise import Projection
from kgzsl.learn.methods.baselines.sync import synthesize
from kgzsl.learn.methods.kernel.distances import distances
from kgzsl.learn.moments import Examples
from kgzsl.learn.registry import learner
from kgzsl.learn.selection import best, classifier_folds, photo_folds, photos
from kgzsl.model.scoring import affine, through

BASELINES = ["dap", "iap", "devise", "conse", "sync", "eszsl"]


@pytest.fixture
def task(world, world_store):
    torch.manual_seed(0)
    return world.task(world_store)


def standardised_scores(task):
    """The first photos, and their standardised scores for the seen classes."""
    x = photos(task).features[::12]
    scores = affine(x, task.classifiers)
    return x, (scores - scores.mean(1, keepdim=True)) / scores.std(1, correction=0, keepdim=True)


@pytest.mark.parametrize("model", BASELINES)
def test_a_baseline_finds_new_combinations_of_attributes(world, world_store, model):
    assert world.accuracy(kgzsl.train(world_store, model, **world.options())) >= 0.9


def test_dap_multiplies_the_attributes_posteriors_over_their_priors():
    priors, posteriors = torch.tensor([0.5, 0.25]), torch.tensor([0.8, 0.5])
    model = AttributeClassifiers(priors, width=1)
    model.rows.data[:, 0] = posteriors.logit() - priors.logit()
    scores = affine(torch.ones(1, 1), model.classifiers(torch.tensor([[1.0, 0], [0, 1], [1, 1]])))

    products = torch.tensor([[0.8 / 0.5 * 0.5 / 0.75, 0.2 / 0.5 * 0.5 / 0.25, 0.8 / 0.5 * 2]])
    assert_close(scores.softmax(dim=1), products / products.sum())


def test_iap_takes_attributes_from_the_seen_classes_probabilities(task):
    fit, (x, scores) = learner("iap").learn(task), standardised_scores(task)
    has = signatures(task).bool()
    of_seen = has[:15].float().clamp(0.01, 0.99)
    chances = ((fit.found["sharpness"] * scores).softmax(dim=1) @ of_seen)[:, None]
    ratios = torch.where(has, chances / of_seen.mean(0), (1 - chances) / (1 - of_seen.mean(0)))

    assert_close(affine(through(x, fit.stages), fit.classifiers), ratios.prod(dim=2).log())


def test_conse_averages_the_ten_likeliest_embeddings(task):
    fit, (x, scores) = learner("conse").learn(task), standardised_scores(task)
    embeddings, _ = class_embeddings(task, "auto")
    chances, classes = (fit.found["sharpness"] * scores).softmax(dim=1).topk(10)
    means = (chances[:, :, None] * embeddings[classes]).sum(dim=1)

    assert_close(affine(through(x, fit.stages), fit.classifiers), normalize(means) @ embeddings.T)


def test_devise_sums_the_violations_of_its_margin():
    model = Projection(3, 3, margin=0.1)
    model.matrix.data = torch.eye(3)
    examples = Examples(torch.tensor([[0.5, 0.45, 0.7], [0, 1, 0]]), torch.tensor([0, 1]))

    assert model.loss(examples, torch.eye(3)).item() == pytest.approx((0.05 + 0.3 + 0) / 2)


def test_sync_gives_a_seen_classifier_back_and_blends_between_two():
    seen, new = torch.eye(3), normalize(torch.tensor([[1.0, 0, 0], [1, 1, 0]]))
    classifiers = normalize(seen - 1 / 3)
    made = synthesize(new, seen, classifiers, bandwidth=1, ridge=1e-3) @ classifiers

    assert_close(made[0], classifiers[0])
    assert_close(made[1], normalize(classifiers[0] + classifiers[1], dim=0))


def test_eszsl_is_the_papers_closed_form(task):
    fit, (embeddings, _) = learner("eszsl").learn(task), class_embeddings(task, "auto")
    x, y, s = photos(task).features, one_hot(photos(task).labels).float(), embeddings[:15]
    gamma = fit.found["feature_ridge"] * x.square().sum() / 24
    v = (x.T @ x + gamma * torch.eye(24)).inverse() @ x.T @ y @ s
    v = v @ (s.T @ s + fit.found["class_ridge"] * torch.eye(6)).inverse()

    assert_close(fit.classifiers[:, :-1], normalize(embeddings @ v.T), atol=1e-4, rtol=0)


@pytest.mark.parametrize("model", ["conse", "sync", "iap"])
def test_some_baselines_need_only_the_seen_classifiers(task, model):
    assert not learner(model).trains_on_photos
    fit = learner(model).learn(replace(task, examples=None, whitening=None))
    assert fit.transfer.shape == (5, 15) and (fit.transfer.amax(dim=1) > 0.1).all()


@pytest.mark.parametrize("model", ["devise", "conse", "sync", "eszsl"])
def test_text_stands_in_for_missing_attributes(world, taxonomy_store, model):
    run = kgzsl.train(taxonomy_store, model, **world.options())
    assert run.settings["knowledge_used"] == "text"
    assert world.accuracy(run) >= 0.9


@pytest.mark.parametrize("model", ["dap", "iap", "acpsg"])
def test_missing_attributes_are_named(world, world_store, taxonomy_store, model):
    with pytest.raises(KgzslError, match="kgzsl load attributes"):
        kgzsl.train(taxonomy_store, model, **world.options())
    with pytest.raises(KgzslError, match="attributes for beast"):
        kgzsl.train(world_store, model, **world.options(unseen=[*world.unseen, "beast"]))


def test_strengths_come_through_twins_and_gaps_take_the_mean(world, taxonomy_store, turtle):
    def iri(name):
        return str(taxonomy_store.find(name).node)

    def rate(subject, attribute, strength):
        return f"{subject} kg:annotation [ kg:attribute :{attribute} ; kg:strength {strength} ] ."

    twinned, listed, unrated, *_ = world.unseen
    lines = [rate(iri(name), "size", number / 20) for number, name in enumerate(world.seen)]
    lines += [rate(iri(name), "same", 0.5) for name in world.seen]
    lines += [f"{iri(twinned)} owl:sameAs :twin .", rate(":twin", "size", 0.0)]
    lines += [f"{iri(name)} kg:hasAttribute :tail ." for name in (world.seen[0], unrated)]
    lines += [f"{iri(listed)} kg:hasAttribute :size ."]
    kgzsl.load_rdf(taxonomy_store, turtle("\n".join(lines)))
    task = world.task(taxonomy_store)
    table = attribute_table(task)

    assert [node.value.rpartition("/")[2] for node in table.attributes] == ["size", "tail"]
    labels = (ref.label for ref in task.classes(task.nodes))
    rows = dict(zip(labels, table.strengths.tolist(), strict=True))
    assert (rows[twinned], rows[listed]) == ([0, 0], [1, 0])
    assert rows[unrated] == pytest.approx([0.35, 1])
    assert table.described.sum() == 18


def test_distances_are_those_that_the_store_supports(world, world_store, taxonomy_store, tmp_path):
    assert [*distances(world.task(taxonomy_store))] == ["text", "context", "hierarchy"]
    assert [*distances(world.task(world_store))] == ["text", "context", "hierarchy", "attributes"]
    flat = kgzsl.KnowledgeStore(tmp_path / "flat")
    kgzsl.load_attributes(flat, world.folder / "attributes.csv")
    assert [*distances(world.task(flat))] == ["text", "attributes"]


def test_partial_attributes_keep_the_kernel_sound(world, taxonomy_store, tmp_path):
    left_out = (*world.seen[::3], *world.unseen[1:])
    lines = (world.folder / "attributes.csv").read_text().splitlines()
    (tmp_path / "some.csv").write_text("\n".join(x for x in lines if not x.startswith(left_out)))
    kgzsl.load_attributes(taxonomy_store, tmp_path / "some.csv")

    among_seen = distances(world.task(taxonomy_store))["attributes"](torch.arange(15))
    assert_close(among_seen, among_seen.T)
    assert all(torch.linalg.eigvalsh((-rate * among_seen).exp()).min() > -1e-5 for rate in (0.1, 5))
    assert world.accuracy(kgzsl.train(taxonomy_store, "kernel", **world.options())) >= 0.8


def test_folds_hold_each_seen_class_out_once(task):
    folds = list(photo_folds(task))
    assert sorted(torch.cat([fold.held for fold in folds]).tolist()) == [*range(15)]
    for fold in folds:
        assert not torch.isin(fold.held, fold.kept).any()
        assert (len(fold.train.labels), len(fold.test.labels)) == (10 * 12, 5 * 12)


def test_the_best_candidate_ranks_held_out_classes_first(task):
    def scorer(fold):
        return lambda sign: sign * one_hot(fold.test.labels)

    assert best([0.0, -1.0, 2.0, 1.0], classifier_folds(task), scorer) == 2.0
    assert best([0.0, 1.0], classifier_folds(replace(task, seen=task.seen[:3])), scorer) == 0.0


@given(st.integers(0, 999), st.integers(2, 6), st.integers(1, 5))
def test_transfer_is_shares_of_at_most_one(seed, seen, width):
    shares = transfer_shares(torch.randn(seen + 3, width, generator=torch.manual_seed(seed)), seen)
    assert shares.shape == (3, seen)
    assert (shares >= 0).all() and (shares.sum(dim=1) <= 1 + 1e-6).all()


@given(st.integers(0, 999), st.sampled_from([0.1, 1.0, 30.0]))
def test_whitened_features_have_unit_length_on_average(seed, shrinkage):
    features = normalize(torch.rand(12, 20, generator=torch.manual_seed(seed)))
    whiten = fit_whitening(Examples(features, torch.arange(12) % 3), shrinkage)
    assert whiten(features).square().sum(dim=1).mean().item() == pytest.approx(1, abs=1e-3)
