"""Sentences that would be false, ungrammatical, repetitive or beside the point."""

import re

import pytest

import kgzsl
from kgzsl.explain.explainer import Explainer
from kgzsl.explain.patterns import Patterns
from kgzsl.explain.wording import Templates
from kgzsl.store import Imsc


@pytest.fixture
def table(store, tmp_path):
    def load(rows):
        (tmp_path / "classes.csv").write_text(f"name,parent,description\n{rows}")
        kgzsl.load_taxonomy(store, tmp_path / "classes.csv")
        return store

    return load


def shared(store, unseen, *seen):
    return kgzsl.explain(store, unseen, seen=seen)[0].text


@pytest.mark.parametrize("denial", ["marked by the absence of", "without", "that has no"])
def test_a_negation_holds_for_its_whole_list(table, denial):
    store = table(
        'broom,shrub,"A shrub having pods, yellow flowers and glands."\n'
        f'privet,shrub,"A shrub {denial} thorns, catkins, prickles, or glands, but with pods."'
    )
    text = shared(store, "privet", "broom")
    assert "pods" in text
    assert "glands" not in text


def test_a_plural_name_takes_a_plural_verb(store, turtle):
    labels = {"a": "Animals", "b": "Birds of prey", "c": "Mice", "d": "Walrus", "e": "Canvas"}
    graph = "".join(f':{key} skos:prefLabel "{label}"@en .' for key, label in labels.items())
    kgzsl.load_rdf(store, turtle(graph + "".join(f":{key} skos:broader :a ." for key in "bcde")))
    assert shared(store, "Birds of prey", "Mice").startswith("The Birds of prey are compared")
    assert "The Mice are among the Animals." in shared(store, "Mice", "Animals")
    assert shared(store, "Walrus", "Mice").startswith("The Walrus is compared")
    assert shared(store, "Canvas", "Mice").startswith("The Canvas is compared")


def test_taste_use_and_ingredients_are_no_evidence(table):
    copy = "Creamy {} with a mild taste. It contains vitamins and antioxidants. It fits in pies."
    store = table("\n".join(f"{name},dairy,{copy.format(name)}" for name in ["skyr", "quark"]))
    (explanation,) = kgzsl.explain(store, "skyr", seen="quark", against="quark")
    assert not any(word in explanation.text.lower() for word in ["cream", "antioxidant", "pie"])


def test_bookkeeping_is_no_evidence(store, turtle):
    facts = """rdfs:subClassOf :tree ; :inSlim :Crops ; :ticket "TRACK:371" ; dct:source :Flora ;
        :partOf <https://pending.example.org> ; :checked "2020-01-31" ; :pollinator :Wind ."""
    kgzsl.load_rdf(store, turtle(f":inSlim a owl:AnnotationProperty . :oak {facts} :elm {facts}"))
    matches = Patterns(store.snapshot()).matches(store.find("oak"), [store.find("elm")])
    assert [match.value for match in matches] == ["Wind"]


def test_a_missing_fact_is_no_contrast(animals_master):
    explainer = Explainer(animals_master.snapshot(), Templates())
    ass, quagga = map(animals_master.find, ["wild ass", "quagga"])
    assert "Africa" not in explainer.compare(ass, [], [quagga]).text
    assert not explainer.visible.differences(ass.node, quagga.node)


def test_nothing_is_said_twice(table, tmp_path):
    store = table(
        "impala,antelope,large antelope with ridged curved horns\n"
        "kob,antelope,large antelope with ridged curved horns"
    )
    rows = (f"{name},{a}\n" for name in ["impala", "kob"] for a in ["curved horns", "large body"])
    (tmp_path / "traits.csv").write_text("class,attribute\n" + "".join(rows))
    kgzsl.load_attributes(store, tmp_path / "traits.csv")
    text = shared(store, "impala", "kob")
    assert text.count("horns") == text.count("large") == 1


def test_no_sentence_is_true_of_nearly_everything(animals_master):
    assert "teeth" not in shared(animals_master, "jerboa", "hamster")
    assert "are small" not in shared(animals_master, "wren", "shrew")
    assert "animals" not in shared(animals_master, "serval", "jellyfish")


@pytest.fixture
def lead(trained_master):
    def word(unseen, **weights):
        run = kgzsl.Run(trained_master)
        imscs = [Imsc(run.find(name), weight) for name, weight in weights.items()]
        return Explainer(run.store, Templates()).explain(run.find(unseen), imscs, run).text

    return word


def test_a_word_in_a_name_is_not_passed_off_as_a_likeness(lead):
    text = lead("blue-headed vireo", **{"Kerry blue terrier": 0.6, "indigo bunting": 0.2})
    assert "such as the indigo bunting." in text
    assert "Kerry blue terrier, perhaps only since the blue-headed vireo has “blue” in" in text
    assert text.count("terrier") == 1


def test_only_most_of_the_weight_is_called_main(lead):
    assert "mainly from photos of the cheetah" in lead("serval", cheetah=0.6, lynx=0.2)
    assert "mainly" not in lead("serval", cheetah=0.15, lynx=0.1)
    assert "a little from" in lead("serval", cheetah=0.03)


def test_a_namesake_keeps_its_qualifier_in_every_sentence(trained_master):
    (tabby,) = kgzsl.explain(trained_master, "n02122878")
    assert "the tabby (tabby cat)" in tabby.text
    assert not re.search(r"[Tt]he tabby(?! \()", tabby.text)


def test_a_name_keeps_the_space_before_its_point(table):
    store = table("Colt .45,gun,\nLuger,gun,")
    assert shared(store, "Colt .45", "Luger").startswith("The Colt .45 is compared")


def test_a_quoted_attribute_ends_its_list(store, tmp_path):
    (tmp_path / "traits.csv").write_text("class,ABS,wheels\nvan,yes,yes\nbus,yes,yes\nsled,,yes")
    kgzsl.load_attributes(store, tmp_path / "traits.csv")
    assert "have wheels and the attribute “ABS”." in shared(store, "van", "bus")
