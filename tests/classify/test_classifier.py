"""The long-lived classifier: its inputs, its results, and threads."""

import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pytest
import rdflib

import kgzsl
from kgzsl import KgzslError
from tests.conftest import SMALL, draw

KG = rdflib.Namespace("urn:kgzsl:vocab#")


def test_every_form_of_a_photo_gives_the_same_result(shapes_master, tmp_path):
    picture = draw("red square", 9)
    (tmp_path / "photos/any").mkdir(parents=True)
    picture.save(path := tmp_path / "photos/any/a.png")
    saved = kgzsl.embed(tmp_path / "photos", tmp_path / "f.safetensors", backbone=SMALL).path
    array = np.asarray(picture)
    forms = [path, str(path.parent), picture, path.read_bytes(), saved, array, array / 255]
    classifier = kgzsl.Classifier(shapes_master, run=kgzsl.Run(shapes_master, "some"))
    results = classifier.predict(forms, explain=True)
    assert [str(each.image) for each in results[2:5]] == ["photo 3", "photo 4", "any/a.png"]
    results += [*map(classifier, forms), *classifier.predict(np.stack([array, array]))]
    assert len(results) == 16
    for each in results:
        assert each.answer.ref.label == "red square"
        assert each.guesses[0].score == pytest.approx(results[0].guesses[0].score, abs=0.02)
    assert "any/a.png" in kgzsl.Report(shapes_master, predictions=results).html


def test_bad_photos_are_named(shapes_master, tmp_path):
    classifier = kgzsl.Classifier(shapes_master)
    results = classifier.predict([b"no photo", draw("red circle")])
    assert len(results) == 1 and "photo 1" in results.unreadable[0]
    with pytest.raises(KgzslError, match="photo 1"):
        classifier.predict(iter([b"no photo"]))
    with pytest.raises(KgzslError, match="Photo 1 is of the type StringIO"):
        classifier.predict([io.StringIO()])
    np.savez(
        tmp_path / "f.npz", features=np.ones((1, 3)), labels=["a"], backbone="resnet50.tv_in1k"
    )
    with pytest.raises(KgzslError, match=r"features of resnet50\.tv_in1k"):
        classifier.predict(tmp_path / "f.npz")


def test_photos_in_memory_are_told_apart_in_rdf(shapes_master):
    classifier, graph = kgzsl.Classifier(shapes_master), rdflib.Graph()
    for name in ["red circle", "blue square"]:
        draw(name).save(file := io.BytesIO(), "PNG")
        file.seek(0)
        graph += classifier.predict(file).to_rdflib()
    assert len(set(graph.subjects(KG.answer))) == 2


def test_results_convert_to_pandas_and_rdflib(shapes_master, shapes_folder):
    results = kgzsl.predict(shapes_master, shapes_folder / "test/blue circle", top=2, run="some")
    table = results.to_pandas()
    assert list(table["rank"]) == [1, 2, 1, 2]
    assert set(table["answer_label"]) == {"blue circle"}
    assert table.to_csv(index=False).strip() == results.render("csv")
    graph = results.to_rdflib()
    answers = [graph.value(node, KG.guessedClass) for node in graph.objects(None, KG.answer)]
    assert list(map(str, answers)) == [shapes_master.find("blue circle").iri] * 2


@pytest.mark.parametrize("format", ["table", "csv", "json", "turtle"])
def test_the_command_streams_what_python_renders(shapes_master, shapes_folder, cli, format):
    printed = cli(shapes_master, "predict", shapes_folder / "test", "--format", format).stdout
    results = kgzsl.predict(shapes_master, shapes_folder / "test")
    if format == "turtle":
        assert len(rdflib.Graph().parse(data=printed)) == len(results.to_rdflib())
    else:
        assert printed == results.render(format) + "\n"
    if format == "json":
        assert json.loads(printed) == [each.to_dict() for each in results]


def test_pipe_reads_only_a_little_ahead(shapes_master):
    numbers = count()
    endless = (draw("red circle", seed) for seed in numbers)
    assert len(list(islice(kgzsl.Classifier(shapes_master).pipe(endless), 3))) == 3
    assert next(numbers) < 300


def test_threads_share_a_classifier(shapes_master):
    classifier = kgzsl.Classifier(shapes_master, run="some")
    pictures = [draw(name, 9) for name in ["red circle", "blue square", "green triangle"]] * 3

    def classify(picture):
        return classifier(picture, explain=True).to_dict()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(classify, pictures)) == list(map(classify, pictures))


def test_threads_that_each_load_a_backbone_get_the_serial_results(cats, shapes_master, photo):
    kgzsl.train(cats, "kernel")
    script = """
import sys, kgzsl
from concurrent.futures import ThreadPoolExecutor
def work(store): return kgzsl.predict(kgzsl.KnowledgeStore(store), sys.argv[1]).render("json")
stores = sys.argv[2:] * 3
with ThreadPoolExecutor(6) as pool:
    print(list(pool.map(work, stores)) == list(map(work, stores)))
"""
    command = [sys.executable, "-c", script, photo("a.png"), cats.path, shapes_master.path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout == "True\n", done.stderr


def test_namesakes_among_the_best_scores_are_told_apart(store, turtle):
    named = (f':{iri} a owl:Class ; rdfs:label "circle" .' for iri in ["one", "other"])
    kgzsl.load_rdf(store, turtle("\n".join(named)))
    (result,) = kgzsl.predict(store, draw("red circle"), run=kgzsl.train(store, backbone=SMALL))
    assert all(f"circle [{guess.ref.id}]" in result.best_scores for guess in result.guesses)
    assert len(result.guesses) == 2
