"""A class's own looks, its look-alikes, and what tells it from them."""

import json
import shlex
import time
from dataclasses import replace

import pyshacl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgzsl
from kgzsl._util.paths import ONTOLOGIES
from kgzsl.explain.opposites import are_opposed
from kgzsl.explain.phrases import phrases
from kgzsl.explain.visible import VisibleTraits


@pytest.mark.parametrize(
    ("description", "wordings"),
    [
        ("slender long-legged cat of Africa", ["slender", "long-legged"]),
        ("large black or brown bear", ["black or brown"]),
        ("blackish yellow-banded lizard", ["blackish and yellow-banded"]),
        (
            "An extra large tomato. It is usually dark violet.",
            ["extra large", "usually dark violet"],
        ),
        ("any of several insects having long thin bodies", ["a long thin body"]),
        (
            "lizard with a long tail and red throat in males",
            ["a long tail and red throat in males"],
        ),
        ("any of the perches: crappies; white bream; bluegills", []),
        ("monkey with wide nostrils and long tail", ["a long tail"]),
        ("green caterpillar with wings shaded with red", ["green", "wings shaded with red"]),
        ("dull or bronze wire-haired dog", ["dull or bronze", "wire-haired"]),
        ("naked or shelled mollusk", []),
        ("large salmon of cold seas", []),
        ("a variety of black bass", []),
        ("cat that preys on striped antelopes with long horns", []),
        ("moth whose larvae are green with white stripes", []),
        ("corals forming featherlike colonies", []),
        ("bird with no crest, often with a red bill", []),
        ("finch with a longer tail than the linnet", []),
        ("hare of the north; white in winter", ["white in winter"]),
        ("duck having a green head in the male", ["a green head in the male"]),
        ("warbler, the male having orange on the wings", ["orange on the wings in the male"]),
        ("like a fox but with bushy tail and oval ears", ["a bushy tail", "oval ears"]),
        ("fish with a head and fins", []),
        (
            "A tall jug with a curved spout and a lid. It is used for tea.",
            ["a curved spout", "a lid"],
        ),
        ("This melon is oval. The peel is green. The taste is round.", ["oval", "a green peel"]),
        ("Leek is mild. It is mainly the white part that is used.", []),
        ("It is like the porcupinefish, which have long spines.", []),
        ("It is a star. Many species are brightly coloured.", []),
        ("nomadic sure-footed ass with erratic migration patterns", []),
        ("Cap red with white warts; stem white.", ["a red cap", "white warts", "a white stem"]),
        ("A sweet pepper. The green ones are bitter.", []),
    ],
)
def test_phrases_are_those_that_hold_of_the_class(description, wordings):
    assert [phrase.wording for phrase in phrases(description, ["black bass"])] == wordings


@pytest.mark.parametrize(
    ("description", "wordings"),
    [
        ("dark brown with striped legs", ["dark brown", "striped legs"]),
        ("dry soil dotted with shrubs", ["“dry soil dotted with shrubs”"]),
        ("a hot drink", []),
        ("the offspring of a horse and a donkey", []),
        ("a hot beverage with green leaves", ["green leaves"]),
        ("huge, grey, with large ears", ["grey", "large ears"]),
        ("large and spotted, with a long tail", ["spotted", "a long tail"]),
        ("big, juicy and red", ["red"]),
        ("tall", []),
        ("a putting green with a flag", ["“a putting green”", "“a flag”"]),
    ],
)
def test_a_users_short_description_is_a_caption(description, wordings):
    assert [phrase.wording for phrase in phrases(description, ["beverage"], True)] == wordings


WORDS = """a the with having is and or but , ; . of on in male young not like when black orange dark
spotted long round tail spots peel pulp cat Africa larger long-tailed breed - ( )"""


@given(st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join), st.booleans())
def test_a_phrase_is_always_quoted(description, is_own):
    for phrase in phrases(description.replace("(", "").replace(")", ""), is_own=is_own):
        assert phrase.text
        assert phrase.text.lower() in description.replace("(", "").replace(")", "").lower()


@pytest.mark.parametrize(
    "piece", ["black and ", "red tail ", "odd big ", "on odd tail ", "tail or "]
)
@pytest.mark.parametrize("count", [30, 3000])
def test_a_repetitive_description_is_read_at_once(piece, count):
    start = time.process_time()
    phrases(f"cat with a tail {piece * count}when")
    phrases(f"cat with {piece * count}when")
    assert time.process_time() - start < 1


@pytest.fixture
def yard(store, tmp_path):
    (tmp_path / "yard.csv").write_text(
        "name,parent,description\n"
        'marina,site,"rows of boats at piers, with white masts, seen from above"\n'
        "quarry,site,\n"
        "o'Neil's pond,site,It is used for fishing.\n"
        "hen,fowl,It is a brown bird with a short tail and a comb.\n"
        "pheasant,fowl,It is a brown bird with a long tail.\n"
        "bantam,hen,\n"
        "rail,fowl,It is a barred bird.\n"
    )
    (tmp_path / "traits.csv").write_text("class,comb,Open water\nrail,no,\nmarina,,yes\n")
    kgzsl.load_taxonomy(store, tmp_path / "yard.csv")
    kgzsl.load_attributes(store, tmp_path / "traits.csv")
    return store


def against(store, one, other):
    return kgzsl.explain(store, one, against=other)[0].text


def test_a_caption_and_attributes_keep_the_users_words(yard):
    traits = VisibleTraits(yard).of(yard.find("marina").node)
    assert [trait.text for trait in traits] == [
        "rows of boats at piers",
        "white masts",
        "Open water",
    ]
    assert all(triple in yard for trait in traits for triple in trait.triples)


def test_a_contrast_needs_a_statement_of_each_class(yard):
    assert "Where the hen has a short tail, the pheasant has a long tail." in against(
        yard, "hen", "pheasant"
    )
    assert "Unlike the rail, the hen has a comb." in against(yard, "hen", "rail")
    assert "Unlike the rail, the hen has a comb." in against(yard, "rail", "hen")
    assert against(yard, "pheasant", "rail") == (
        "The pheasant is brown and has a long tail. The rail is barred. "
        "Neither is recorded as lacking what the other has."
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "differ"),
    [
        ("thick silky fur", "slim-bodied", False),
        ("red irises", "dull yellow plumage", False),
        ("red irises", "yellow irises", True),
        ("a stout body", "slender", True),
        ("a thin peel", "a thick peel", True),
        ("white fur", "black", True),
    ],
)
def test_a_contrast_is_of_one_and_the_same_part(ours, theirs, differ):
    assert any(are_opposed([ours], [theirs])) == differ


def test_a_parents_looks_are_said_of_the_parent(yard):
    text = against(yard, "bantam", "rail")
    assert text.startswith("The bantam is a kind of hen, and as a rule hens have a short tail")
    assert "brown" not in text


def test_where_little_is_known_it_says_what_to_add(yard):
    text = against(yard, "o'Neil's pond", "marina")
    assert text.startswith("Little is recorded of how the o'Neil's pond looks.")
    assert shlex.split(text.split("`")[1])[:4] == [
        "kgzsl",
        "edit",
        "o'Neil's pond",
        "--description",
    ]


def test_against_needs_no_run_and_passes_the_shapes(yard, cli):
    arguments = ["explain", "hen", "--against", "pheasant", "--against", "quarry"]
    (hen,) = json.loads(cli(yard, *arguments, "--format", "json").stdout)
    assert [one["label"] for one in hen["look_alikes"]] == ["pheasant", "quarry"]
    assert hen["traits"][0]["trait"] == "a short tail"
    graph = kgzsl.explain(yard, "hen", against=["pheasant", "quarry"]).to_rdflib()
    assert pyshacl.validate(graph, shacl_graph=str(ONTOLOGIES / "explanation-shapes.ttl"))[0]
    assert "itself" in cli(yard, "explain", "hen", "--against", "hen", status=1).stderr


def test_looks_come_first_then_look_alikes_then_the_papers_evidence(trained_master):
    (redstart,) = kgzsl.explain(trained_master, "American redstart")
    kinds = [sentence.kind for sentence in redstart.sentences]
    assert "bright orange on sides and wings and tail in the male" in redstart.sentences[0].text
    assert kinds[:2] == ["looks", "look-alike"]
    assert kinds.index("lead") < kinds.index("taxonomy")
    assert all(one.ref.label in redstart.sentences[1].text for one in redstart.look_alikes)


def test_a_seen_class_is_explained_too(trained_master):
    (zebra,) = kgzsl.explain(trained_master, "zebra")
    assert zebra.text.startswith("The zebra is black-and-white striped. To the model, it looks")
    assert "The zebra is recognised by its own photos alone." in zebra.text


def test_a_run_without_look_alikes_still_explains(cats, monkeypatch):
    from kgzsl.learn import training

    record = training.record
    monkeypatch.setattr(training, "record", lambda *given: replace(record(*given), look_alikes={}))
    kgzsl.train(cats, "kernel")
    (serval,) = kgzsl.explain(cats, "serval")
    assert serval.look_alikes == []
    assert "spots" in serval.text


@pytest.mark.parametrize(
    ("description", "wordings"),
    [
        ("a yellow oval fruit", ["yellow", "oval"]),
        ("a small duck with a chestnut head", ["a chestnut head"]),
        ("a brown duck with a red bill", ["brown", "a red bill"]),
    ],
)
def test_a_caption_does_not_make_the_class_a_trait_of_itself(description, wordings):
    assert [phrase.wording for phrase in phrases(description, ["fruit"], is_own=True)] == wordings


def test_two_spellings_are_one_trait(animals_master):
    traits = VisibleTraits(animals_master).of(animals_master.find("butterfly").node)
    assert len([trait for trait in traits if "ful wings" in trait.text]) == 1
