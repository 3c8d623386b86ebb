import os
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyoxigraph import Literal, NamedNode, Triple

import kgzsl
from kgzsl import KgzslError, KnowledgeStore
from kgzsl.store.vocab import RDF
from tests.reliability import orchard
from tests.reliability.crashes import PROCESSES, WRITES, Crashes

COUNTERS = [NamedNode("urn:left"), NamedNode("urn:right")]


@pytest.fixture(scope="module")
def crashes(tmp_path_factory):
    return Crashes(tmp_path_factory.mktemp("crashes"))


@pytest.mark.parametrize("write", WRITES)
def test_a_killed_write_leaves_the_state_before_or_after(crashes, write):
    dice = random.Random(write)
    for late in [False, True]:
        assert crashes.kill(write, dice.random(), late) in ("before", "after")


@pytest.mark.parametrize("write", WRITES)
def test_a_write_without_space_says_so_and_changes_nothing(crashes, write):
    assert crashes.starve(write, 20_000) == "before"


def counters(store):
    return [row["n"] for row in store.query("SELECT ?n { ?s rdf:value ?n }")]


def count_up(path, times):
    """Raise two counters, each in a write of its own, within one staged write."""
    for _ in range(times):
        with KnowledgeStore(path).staged() as draft:
            number = max(counters(draft), default=0) + 1 if draft.exists else 0
            for node in COUNTERS:
                with draft.write() as transaction:
                    transaction.replace(node, [Triple(node, RDF.value, Literal(number))])


def test_writers_take_turns_and_a_reader_sees_only_whole_writes(store):
    count_up(store.path, 1)
    writers = [PROCESSES.Process(target=count_up, args=(store.path, 4)) for _ in range(2)]
    for writer in writers:
        writer.start()
    states = set()
    while any(writer.is_alive() for writer in writers):
        states.add(tuple(counters(store)))
    assert len(states) > 2
    assert all(left == right for left, right in states)
    assert counters(store) == [8, 8]


def test_a_second_writer_is_told_that_it_waits_and_a_reader_never_waits(fruit, caplog):
    with ThreadPoolExecutor() as threads:
        with fruit.write():
            second = threads.submit(lambda: KnowledgeStore(fruit.path).remove("first"))
            while "Waiting for another process" not in caplog.text:
                assert not second.done()
            assert len(fruit.info()) == 2
        second.result()
    assert len(fruit.info()) == 1


def test_a_failed_staged_write_changes_nothing(fruit):
    before = orchard.content(fruit)
    with pytest.raises(KeyboardInterrupt), fruit.staged() as draft:
        draft.remove("first")
        raise KeyboardInterrupt
    assert orchard.content(fruit) == before
    assert len(list(fruit.path.glob("generation-*"))) == 1


def test_a_write_inside_its_own_staged_block_is_refused(fruit):
    with pytest.raises(KgzslError, match="would wait for itself"), fruit.staged():
        fruit.remove("first")
    fruit.remove("first")
    assert len(fruit.info()) == 1


def test_a_copy_has_the_content_and_a_life_of_its_own(fruit, tmp_path):
    before, copy = orchard.content(fruit), fruit.copy_to(tmp_path / "copy")
    assert orchard.content(copy) == before
    copy.remove("first")
    with pytest.raises(KgzslError, match="a store already"):
        copy.copy_to(fruit.path)
    assert orchard.content(fruit) == before


def test_a_graph_that_is_replaced_twice_in_one_write_keeps_the_second(store):
    a, b = NamedNode("urn:a"), NamedNode("urn:b")
    triples = [Triple(a, a, Literal(number)) for number in range(5000)]
    with store.write() as transaction:
        transaction.replace(a, triples)
        transaction.replace(b, triples[:10])
        transaction.replace(a, triples[5:20])
    assert len(store.query("SELECT * { ?s ?p ?o }")) == 20


def test_an_old_state_lasts_while_it_is_in_use_and_no_longer(fruit):
    classes = fruit.classes
    fruit.remove("fruit.ttl")
    assert classes.find("lime").label == "lime"
    assert len(list(fruit.path.glob("generation-*"))) == 2
    with KnowledgeStore(fruit.path) as notebook:
        notebook.classes.label(NamedNode("urn:a"))
    del classes
    fruit.remove("first")
    assert len(list(fruit.path.glob("generation-*"))) == 1


def test_a_copy_may_lose_empty_files_and_folders_and_logs(store, files, tmp_path):
    kgzsl.load_rdf(store, files / "fruit.ttl")
    ignored = shutil.ignore_patterns("arrays", "*.log", "*.lock", "LOCK")
    copy = KnowledgeStore(shutil.copytree(store.path, tmp_path / "copy", ignore=ignored))
    assert orchard.content(copy) == orchard.content(store)
    assert len(orchard.train(copy, files).unseen) == 3


def test_a_store_without_its_manifest_is_not_taken_for_an_empty_one(fruit, files):
    (fruit.path / "kgzsl-store.json").unlink()
    before = set(fruit.path.rglob("*"))
    with pytest.raises(KgzslError, match=r"kgzsl-store\.json is missing"):
        kgzsl.load_rdf(fruit, files / "fruit.ttl")
    assert set(fruit.path.rglob("*")) == before


def test_a_damaged_store_is_not_written_to(fruit, files):
    for table in list(fruit.path.rglob("*.sst")):
        table.unlink()
    with pytest.raises(KgzslError, match=r"(?s)damaged.*backup"):
        kgzsl.load_rdf(fruit, files / "fruit.ttl")


def test_adding_to_a_missing_store_names_it(store):
    with pytest.raises(KgzslError, match=f"no store at {store.path}\\. "):
        kgzsl.add(store, "lime", parent="citrus")
    assert not store.exists


def start(store, *arguments, **streams):
    command = [sys.executable, "-m", "kgzsl", "--store", store.path, *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **streams)


@pytest.mark.parametrize("arguments", [["export"], ["query", "classes"], ["explain", "--all"]])
def test_a_closed_pipe_ends_a_command_quietly(fruit, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    errors = start(fruit, *arguments, stdout=writer).communicate()[1]
    os.close(writer)
    assert "pipe" not in errors.lower()


def test_ctrl_c_gives_no_traceback(fruit):
    with fruit.write():
        # A background job ignores the signal, and so would its children.
        inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
        waiting = start(fruit, "remove", "first")
        signal.signal(signal.SIGINT, inherited)
        assert "Waiting" in waiting.stderr.readline()
        waiting.send_signal(signal.SIGINT)
        assert waiting.communicate(timeout=60)[1].strip() == "Aborted!"
