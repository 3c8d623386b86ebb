"""Memory is bounded by the length of triples, and not only by their number."""

import pyoxigraph as ox

from kgzsl.store import triple_set
from kgzsl.store.triple_set import TripleSet, collected, in_batches


def notes(length):
    link = ox.NamedNode("urn:note")
    return [ox.Triple(ox.NamedNode(f"urn:{n}"), link, ox.Literal("x" * length)) for n in range(10)]


def test_long_literals_come_in_smaller_batches():
    for length, sizes in [(20, [10]), (20_000, [3, 3, 3, 1])]:
        assert list(map(len, in_batches(notes(length), 100))) == sizes
        assert list(map(len, TripleSet(notes(length)).parts(100))) == sizes


def test_a_few_long_triples_are_kept_on_disk(monkeypatch):
    monkeypatch.setattr(triple_set, "_FEW", 100)
    short, long = collected(notes(20)), collected(notes(20_000))
    assert (type(short), type(long)) == (set, TripleSet)
    assert (short, list(long)) == (set(notes(20)), notes(20_000))
