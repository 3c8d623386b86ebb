"""Explanations keep a user's words, and respect denials."""

import pytest

import kgzsl

HERD = """
:equine skos:definition "mammal having a long tail and large ears" .
:horse rdfs:subClassOf :equine ; skos:definition "mammal having a mane and long legs" .
:ass rdfs:subClassOf :equine ; skos:definition "mammal having a mane and long legs" .
:pony rdfs:subClassOf :horse . :mule rdfs:subClassOf :equine .
"""


@pytest.fixture
def explained(store, turtle, tmp_path):
    def explain(table, unseen, seen):
        kgzsl.load_rdf(store, turtle(HERD))
        (tmp_path / "traits.csv").write_text(table)
        kgzsl.load_attributes(store, tmp_path / "traits.csv")
        return kgzsl.explain(store, unseen, seen=seen)[0]

    return explain


def test_a_users_attribute_meets_a_mined_one(explained):
    explanation = explained("class,attribute\nmule,Long-legged\n", "mule", "horse")
    assert "long legs" in explanation.text


def test_sentences_and_rules_keep_the_words(explained):
    table = "class,flanged,gray,big hooves\nmule,yes,yes,yes\nass,yes,yes,yes\n"
    explanation = explained(table, "mule", "ass")
    assert explanation.rules[0].attributes == ("big hooves", "flanged", "gray")
    assert all(words in explanation.text for words in explanation.rules[0].attributes)


@pytest.mark.parametrize(
    "table", ["class,tail\nhorse,no\n", "class,attribute\nhorse,no long tail\n"]
)
@pytest.mark.parametrize("unseen", ["horse", "pony"])
def test_a_denied_trait_is_not_inherited(explained, table, unseen):
    text = explained(table, unseen, "mule").text
    assert "large ears" in text
    assert "tail" not in text


def test_a_denial_overrules_a_description(explained):
    text = explained("class,mane\nass,no\n", "ass", "horse").text
    assert "long legs" in text
    assert "mane" not in text
