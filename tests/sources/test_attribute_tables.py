"""A user's table keeps its words, and is read with certainty or refused with a question."""

import csv
import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import kgzsl
from kgzsl import KgzslError
from kgzsl.sources.attributes.cells import is_mark
from kgzsl.sources.attributes.table import read_table
from kgzsl.sources.traits import attribute
from kgzsl.store.vocab import RDFS
from tests.sources.test_attributes import has, strengths

WORDS = ["flanged", "unslotted", "hoodless", "bluetooth", "sliver", "wet", "pads", "longleg"]
WORDS += ["gray", "big ears", "garden", "china", "fish", "handles", "USB-C", "4 wheels", "Bär"]
TEXTS = st.text(st.characters(categories=["L", "M", "N"], include_characters="+-#. "), max_size=12)


@pytest.fixture
def load(store, tmp_path):
    def write_and_load(text, **options):
        (tmp_path / "traits.csv").write_text(text, encoding="utf-8")
        return kgzsl.load_attributes(store, tmp_path / "traits.csv", **options)

    return write_and_load


def lacks(store, name):
    rows = store.query("SELECT * { ?owner kg:lacksAttribute/rdfs:label ?label }", owner=name)
    return {row["label"] for row in rows}


def classes(store):
    return {row["label"] for row in store.query("classes")}


def test_words_are_stored_as_typed(store, load):
    load("class,attribute\n" + "".join(f"bolt,{word}\n" for word in WORDS))
    assert has(store, "bolt") == {*WORDS}
    assert kgzsl.check(store)


@pytest.mark.parametrize("word", WORDS)
def test_words_are_worded_as_typed(word):
    wording = str(attribute(word))
    assert word in wording
    assert not wording.startswith(("live", "eat", "are found"))
    assert "foot" not in wording


def test_a_digit_sign_or_mark_makes_another_attribute():
    typed = ["+5 V", "-5 V", "5 V", "M1.6", "M16", "C", "C++", "C#", "m²", "m2", "Bär", "Bar"]
    typed += [
        "かき",
        "かぎ",
        "कम",
        "काम",
        "grade",
        "A grade",
        "size 1/2",
        "size 1 or 2",
        ">=5",
        "<=5",
    ]
    assert len({attribute(text).meaning for text in typed}) == len(typed)


@given(
    st.lists(st.sampled_from(["long", "legs", "no", "size", "with", "the", "eats"]), max_size=3),
    st.integers(0, 3),
    st.integers(0, 120),
)
def test_another_number_is_another_meaning(words, at, number):
    texts = (" ".join([*words[:at], str(n), *words[at:]]) for n in (number, number + 1))
    assert len({attribute(text).meaning for text in texts}) == 2


@given(TEXTS)
def test_any_attribute_comes_back_as_typed(tmp_path_factory, text):
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    assume(not is_mark(text))
    path = tmp_path_factory.mktemp("typed") / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["class", "attribute"], ["bolt", text]])
    (fact,) = read_table(path).facts
    given = attribute(fact.attribute.value, fact.attribute.relation)
    labels = [
        t.object for t in given.triples() if (t.subject, t.predicate) == (given.node, RDFS.label)
    ]
    assert [label.value for label in labels] == [text]


@pytest.mark.parametrize(
    ("text", "held", "rated"),
    [
        ("class,stripes,legs\nzebra,0.95,4\n", {"4 legs"}, {}),
        ("class,stripes,legs\nzebra,0.95,4.0\nworm,0,0\nmillipede,0,750\n", {"4 legs"}, {}),
        ("class,stripes,weight (kg)\nzebra,0.95,350\nant,0,0.1\n", {"weight (kg): 350"}, {}),
        ("class,stripes,length\nzebra,0.95,0.2\n", {"length: 0.2"}, {}),
        ("class,stripes,high price,radio (FM)\nzebra,0.95,0,0\n", set(), {}),
        ("class,stripes,Beine\nzebra,0.95,4\n", {"Beine: 4"}, {}),
        ("class,attribute,value\nzebra,stripes,0.95\nzebra,legs,4\n", {"4 legs"}, {}),
        ("class,stripes,mane\nzebra,0.95,1.01\nfox,1.01,0\n", {"mane"}, {"mane": 1}),
        ("class,stripes,mane\nzebra,0.95,0.6\nfox,5%,95%\n", {"mane"}, {"mane": 0.6}),
        ("class,stripes,mane\nzebra,0.95,60\nfox,0.1,3\n", {"mane"}, {"mane": 0.6}),
        ("class,stripes,claws (%)\nzebra,0.95,1\nfox,0.1,0\n", set(), {"claws": 0.01}),
        ("class,attribute,strength\nzebra,stripes,0.95\nfox,red,95%\n", set(), {}),
    ],
)
def test_each_column_has_its_own_scale(store, load, text, held, rated):
    load(text)
    assert has(store, "zebra") == {"stripes", *held}
    assert {"stripes": 0.95, **rated}.items() <= strengths(store, "zebra").items()


@given(st.lists(st.tuples(st.integers(1, 99), st.integers(2, 5000)), min_size=1, max_size=5))
def test_a_count_never_changes_another_column(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("counts") / "table.csv"
    lines = (f"c{i},{share / 100},{count}\n" for i, (share, count) in enumerate(rows))
    path.write_text("class,stripes,teeth\n" + "".join(lines))
    facts = read_table(path).facts
    assert [f.strength for f in facts[: len(rows)]] == [share / 100 for share, _ in rows]
    assert [f.attribute.value for f in facts[len(rows) :]] == [str(count) for _, count in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("category,species,stripes\nmammal,zebra,yes\n", {"zebra"}),
        ("object,animal,furry\ncat,yes,yes\n", {"cat"}),
        ("object,label,furry\ncat,1,0.9\ncup,0,0.1\n", {"cat", "cup"}),
        ("object,kind,furry\ncat,animal,yes\ndog,animal,yes\n", {"cat", "dog"}),
        ("order,species,stripes\nungulate,zebra,yes\nungulate,horse,no\n", {"zebra", "horse"}),
        ("class,species,stripes\nmammal,zebra,yes\nmammal,horse,no\n", {"zebra", "horse"}),
        ("thing,colour,furry\ncat,black,yes\n", {"cat"}),
        ("class,species=,furry\nMax,cat,yes\n", {"Max"}),
        ("Tier;gestreift\nZebra;ja\nPferd;nein\n", {"Zebra", "Pferd"}),
    ],
)
def test_the_class_column_is_found(store, load, text, expected):
    load(text)
    assert classes(store) == expected


@pytest.mark.parametrize("no", ["no", "FALSE", "FALSCH", "nein", "faux", "0"])
def test_a_no_is_a_denial(store, load, no):
    load(f"class,stripes\nhorse,{no}\n")
    assert (has(store, "horse"), lacks(store, "horse")) == (set(), {"stripes"})


def test_other_denials(store, load):
    load("class,stripes,no tail,legs,horns\nworm,F,T,0,none\nokapi,T,F,4,short\n")
    assert (has(store, "worm"), lacks(store, "worm")) == (
        {"no tail"},
        {"stripes", "tail", "legs", "horns"},
    )
    assert has(store, "okapi") == {"stripes", "4 legs", "short horns"}


def test_a_heading_can_make_every_cell_a_value(store, load):
    load("class,grade=,Farbe=\negg,F,weiß\n")
    assert has(store, "egg") == {"grade: F", "Farbe: weiß"}


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("category,product,waterproof\nshoes,boot,yes\n", r"category \(shoes\) or product"),
        ("name,species,furry\nMax,cat,yes\n", "name .* or species"),
        ("animal,breed,furry\ndog,pug,yes\ndog,poodle,yes\n", "animal .* or breed"),
        ("Gruppe;Tier;gestreift\nSäuger;Zebra;ja\n", "Gruppe .* or Tier"),
        ("Eläin;raidallinen\nhevonen;ei\n", "Eläin, raidallinen"),
        ("animal,furry\nyes,0.9\nno,0.1\n", "No column .* names the classes"),
        ("class,attribute,strength\nzebra,,0.9\n", "holds no attributes"),
        ("class,stripes\nhorse,F\n", "horse 'F' for stripes"),
        ("class,stripes\nhorse,ei\nzebra,kyllä\n", "horse 'ei'"),
        ("class,stripes\nhorse,nie\nzebra,yes\n", "horse 'nie'"),
        ("class,stripes\nhorse,never\n", "horse 'never'"),
        ("class,stripes\nhorse,not present\n", "horse 'not present'"),
        ("class,stripes\nhorse,x\nzebra,✓\n", "horse 'x'"),
        ("class,attribute,value\nhorse,stripes,いいえ\n", "horse 'いいえ'"),
        ("class,attribute,present\nhorse,stripes,no\n", "column present"),
        ("class,furry\nhorse,4\nfox,2\n", "horse '4' for furry.*--scale"),
        ("class,stripes\nzebra,0.9\nfox,0.1\ntiger,95\n", "tiger '95'"),
        ("class,claws,paws\nfox,90,80\n", "fox '90'"),
        ("class,attribute,strength\nzebra,stripes,0.95\nzebra,legs,4\n", "zebra '4'"),
    ],
)
def test_what_is_unclear_is_asked(store, load, text, question):
    with pytest.raises(KgzslError, match=question):
        load(text)
    assert not store.exists
