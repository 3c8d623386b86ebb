import pytest

import kgzsl
from kgzsl import KgzslError
from kgzsl._util.tables import read_lines
from kgzsl.experiments import dense_split, listed_split, one_hop_split
from kgzsl.store.splits import read_split, split_names


def labels(split):
    return [[ref.label for ref in side] for side in (split.seen, split.unseen)]


def test_a_split_is_stored_replaced_and_removed(zoo, cli, tmp_path):
    listed_split(zoo, "mine", ["parrot"], ["kiwi"])
    (tmp_path / "seen.txt").write_text("zebra\nlion\n")
    (tmp_path / "unseen.txt").write_text("horse\n")
    cli(zoo, "split", "lists", tmp_path / "seen.txt", tmp_path / "unseen.txt", "--name", "mine")
    lines = cli(zoo, "split", "show", "mine").stdout.splitlines()
    assert [line.split("\t")[::2] for line in lines] == [
        ["seen", "lion"],
        ["seen", "zebra"],
        ["unseen", "horse"],
    ]
    zoo.remove("mine")
    with pytest.raises(KgzslError, match="no split called"):
        read_split(zoo, "mine")


def test_overlap_is_refused_also_between_twins(zoo, turtle):
    twin = f":Quagga a owl:Class ; owl:sameAs <{zoo.find('zebra').iri}> ."
    kgzsl.load_rdf(zoo, turtle(twin))
    for unseen in ("zebra", "http://example.org/Quagga"):
        with pytest.raises(KgzslError, match="both seen and unseen"):
            listed_split(zoo, "mine", ["zebra", "lion"], [unseen])
    assert split_names(zoo) == []


def test_a_split_whose_classes_are_gone_is_refused(zoo):
    listed_split(zoo, "mine", ["zebra"], ["equine"])
    zoo.remove("taxonomy.csv")
    with pytest.raises(KgzslError, match="no longer has"):
        read_split(zoo, "mine")


def test_derived_splits(zoo):
    seen = ["lion", "tiger", "zebra"]
    assert labels(one_hop_split(zoo, seen=seen)) == [seen, ["equine", "feline"]]
    assert labels(one_hop_split(zoo, seen=seen, among=["equine"])) == [seen, ["equine"]]
    assert labels(dense_split(zoo, seen=seen, neighbours=2)) == [["lion", "tiger"], ["feline"]]
    with pytest.raises(KgzslError, match="Lower --neighbours"):
        dense_split(zoo, seen=seen)


def test_the_derived_splits_against_the_papers(animals, data):
    split = one_hop_split(animals)
    ours, theirs = {ref.id for ref in split.unseen}, set(read_lines(data / "xzsl/unseen.txt"))
    assert {ref.id for ref in split.seen} == set(read_lines(data / "xzsl/seen.txt"))
    assert (len(ours), len(ours & theirs), theirs - ours) == (505, 496, {"n00015388"})
    dense = dense_split(animals)
    assert (len(dense.seen), len(dense.unseen)) == (247, 365)
