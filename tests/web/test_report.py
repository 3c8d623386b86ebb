"""The report: its data, the commands that write it, and the page in a real browser."""

import io
import json
import re
import subprocess
import sys
from base64 import b64decode

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from playwright.sync_api import expect
from pyoxigraph import NamedNode, RdfFormat, parse

import kgzsl
from kgzsl._util.paths import PHOTOS
from kgzsl.web.tree import Trees

MARKUP = '</script><b id="bold">R&D</b> <!-- {{ 1 }}'
PHONE = {"width": 360, "height": 740}


def data_of(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def test_search_finds_names_and_synonyms_and_works_by_keyboard(full, visit):
    with visit(full.html, "#classes") as page:
        page.keyboard.press("/")
        page.keyboard.type("LYNX")
        assert page.locator("aside b").first.inner_text() == "lynx"
        page.get_by_role("searchbox").fill("no such beast")
        assert page.get_by_role("status").inner_text().startswith("0 of")
        page.get_by_role("searchbox").fill("felis pardalis")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("ocelot")


def test_a_class_shows_its_weights_and_a_sentence_opens_onto_its_triples(felines, full, visit):
    [serval] = kgzsl.explain(felines, "serval")
    with visit(full.html, "#classes/n02126139") as page:
        rows = [row.split("\n") for row in page.locator(".drawing li.seen").all_inner_texts()]
        assert sorted(row[-1] for row in rows) == sorted(f"{i.weight:.2f}" for i in serval.imscs)
        triple = page.locator(".citations li", has_text="serval is a kind of wildcat").first
        expect(triple).to_be_hidden()
        kinship = next(one for one in serval.evidence if one.kind == "taxonomy")
        sentence = page.locator(".sentence", has=page.get_by_text(kinship.text))
        sentence.locator("summary").first.press("Enter")
        expect(triple).to_be_visible()
        assert triple.locator(".source").all_inner_texts() == ["wordnet"]
        sentence.get_by_text("With IRIs").click()
        quads = parse(sentence.locator("pre").inner_text(), RdfFormat.N_QUADS)
        assert {quad.triple for quad in quads} == set(kinship.triples)

        page.locator(".drawing").get_by_role("link", name=serval.imscs[0].ref.label).first.click()
        expect(page.locator("h1")).to_have_text(serval.imscs[0].ref.label)
        expect(page.locator(".bars").get_by_role("link", name="serval")).to_be_visible()


def test_every_cited_triple_has_a_source(full):
    data = data_of(full.html)
    assert all(len(triple) > 3 for triple in data["triples"])
    assert {"wordnet", "run kernel-1"} <= {name for name, _ in data["sources"]}
    assert not any(name.startswith("urn:") for name, _ in data["sources"])


def test_a_photo_shows_heat_maps_and_parts_that_add_up(full, visit):
    prediction = full.predictions[0]
    parts = prediction.reasons.contributions
    with visit(full.html, "#photos/1") as page:
        assert page.locator(".measured canvas").count() == len(parts) > 0
        assert page.locator(".hero img").evaluate("img => img.naturalWidth") == 224
        red, green, blue = page.locator(".measured canvas").first.evaluate(
            "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]",
            max(
                ([x, y] for x in range(7) for y in range(7)),
                key=lambda cell: parts[0].heat[cell[1]][cell[0]],
            ),
        )[:3]
        assert min(red, green) > 200 > blue
        best, second = prediction.guesses[0].score, prediction.runner_up.score
        for table, total in zip(page.locator(".sum").all(), [best, best - second], strict=True):
            texts = table.locator(".figure").all_inner_texts()
            *amounts, shown = (float(text.replace("\N{MINUS SIGN}", "-")) for text in texts)
            assert shown == pytest.approx(total, abs=0.011)
            assert sum(amounts) == pytest.approx(shown)
        expect(page.locator(".measured")).to_contain_text(prediction.reasons.measured[0].text)
        expect(page.locator(".known")).to_contain_text(prediction.reasons.known[0].text)


def test_the_evaluation_plots_its_figures(full, visit):
    result = full.evaluation
    shares = [*result.hit_at.values(), result.seen, result.unseen]
    shares += sorted(result.per_class.values(), reverse=True)
    with visit(full.html) as page:
        page.get_by_role("link", name="evaluation").click()
        expect(page.locator(".figure")).to_have_text([f"{share:.1%}" for share in shares])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_nothing_overflows_a_phone(full, visit, scheme):
    with visit(full.html, viewport=PHONE, color_scheme=scheme) as page:
        for place, shown in [
            ("#photos/2", ".measured"),
            ("#classes", "aside"),
            ("#classes/n02126139", ".drawing"),
            ("#evaluation", ".headlines"),
        ]:
            page.evaluate("place => location.hash = place", place)
            expect(page.locator(shown)).to_be_visible()
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_labels_stay_text_in_the_page_and_in_a_notebook(store, turtle, visit):
    label = json.dumps(MARKUP)
    source = f":a rdfs:subClassOf :top ; rdfs:label {label} ; skos:definition {label} ."
    kgzsl.load_rdf(store, turtle(f"{source} :b rdfs:subClassOf :top .", "<b id=bold>.ttl"))
    explanations = kgzsl.explain(store, "http://example.org/a", seen="http://example.org/b")
    report = kgzsl.Report(store, explanations)
    with visit(report.html, viewport=PHONE) as page:
        expect(page.locator("h1")).to_have_text(MARKUP)
        expect(page.locator("h1")).to_be_visible()
        assert page.locator("#bold").count() == 0
    with visit(explanations._repr_html_()) as page:
        expect(page.locator("strong")).to_have_text(MARKUP)
    with visit(report._repr_html_()) as page:
        frame = page.frame_locator("iframe")
        frame.locator(".drawing").get_by_role("link", name="b", exact=True).click()
        expect(frame.locator("h1")).to_have_text("b")


def test_predictions_show_in_a_notebook(full, visit):
    with visit(full.predictions._repr_html_()) as page:
        assert page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [224] * 3


def test_many_classes_are_drawn_on_demand(store, turtle, visit):
    kgzsl.load_rdf(store, turtle("".join(f":c{n} rdfs:subClassOf :top ." for n in range(501))))
    seen, *classes = (f"http://example.org/c{n}" for n in range(501))
    report = kgzsl.Report(store, kgzsl.explain(store, classes, seen=seen))
    with visit(report.html) as page:
        assert page.get_by_role("status").inner_text() == "502 of 502"
        assert page.locator("*").count() < 1000
        page.get_by_role("button", name="Show more").click()
        expect(page.locator("aside li")).to_have_count(200)
        page.get_by_role("searchbox").fill("c499")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("c499")


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=14))
def test_a_drawing_holds_each_class_once_under_an_ancestor(store, turtle, links):
    """In any hierarchy: with several parents, several tops, or cycles."""
    declared = "".join(f":c{n} a owl:Class ." for n in range(8))
    edges = "".join(f":c{child} rdfs:subClassOf :c{parent} ." for child, parent in links)
    kgzsl.load_rdf(store, turtle(declared + edges))
    unseen, *seen = (NamedNode(f"http://example.org/c{n}") for n in range(4))

    members, trees = [unseen, *seen], Trees(store)
    probabilities = {above: 0.5 for node in members for above in store.classes.ancestors(node)}

    for tree in [trees.around(unseen, seen), trees.above(members, probabilities)]:
        nodes = [branch.node for branch in tree]
        assert len(nodes) == len(set(nodes))
        assert set(members) <= set(nodes)
        line = []
        for branch in tree:
            line[branch.depth :] = [branch.node]
            assert set(line) <= set(store.classes.ancestors(branch.node))


def test_report_writes_the_chosen_classes_with_a_users_template(felines, cli, tmp_path):
    (tmp_path / "own/report").mkdir(parents=True)
    (tmp_path / "own/report/style.css").write_text("h1 { color: plum }")
    output = tmp_path / "cats.html"
    cli(felines, "report", output, "--classes", "serval, lion", "--templates", tmp_path / "own")
    html = output.read_text(encoding="utf-8")
    data = data_of(html)
    assert [data["classes"][e["class"]]["label"] for e in data["explanations"]] == ["serval"]
    assert "h1 { color: plum }" in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--photos", "a.jpg", "b.jpg"], "ends in .html"),
        (["missing/report.html"], "does not exist"),
        (["--generalized"], "Give --evaluate"),
        (["--classes", ","], "is empty"),
    ],
)
def test_bad_options_write_nothing(felines, cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli(felines, "report", *arguments, status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_predict_as_html_gives_reasons_and_tells_of_broken_photos(felines, cli, photo):
    good = photo("album/good.jpg")
    good.with_name("broken.jpg").write_text("no photo")
    html = cli(felines, "predict", good.parent, "--format", "html", status=1).stdout
    [shown] = data_of(html)["photos"]
    assert shown["name"] == "album/good.jpg"
    assert shown["reasons"]["contributions"]
    assert "1 of the photos could not be read" in html


def test_a_run_whose_scores_do_not_split_still_shows_its_photos(cats, cli, photo, visit):
    kgzsl.train(cats, "sgcn", epochs=2, device="cpu")
    with visit(cli(cats, "predict", photo("a.png"), "--format", "html").stdout) as page:
        expect(page.locator("article")).to_contain_text("do not split")
        assert page.locator("article img").evaluate("img => img.naturalWidth") == 224


def test_a_photos_comment_stays_out_of_the_report(felines, tmp_path):
    Image.new("RGB", (300, 200), "tan").save(tmp_path / "a.jpg", comment="my home address")
    predictions = kgzsl.predict(felines, tmp_path / "a.jpg", device="cpu")
    [shown] = data_of(kgzsl.Report(felines, predictions=predictions).html)["photos"]
    with Image.open(io.BytesIO(b64decode(shown["picture"].partition(",")[2]))) as picture:
        assert (picture.width, picture.info.get("comment")) == (224, None)


def test_explain_as_html_does_not_import_torch(felines):
    arguments = ["--store", str(felines.path), "explain", "serval", "--format", "html"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kgzsl", *arguments],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert data_of(done.stdout)["classes"][0]["label"] == "serval"
    assert not re.search(r"\| +(torch|spacy)$", done.stderr, re.MULTILINE)


@pytest.mark.parametrize("run", ["none", "some"])
def test_a_run_from_prompts_shows_its_answers_and_classes(shapes_master, shapes_folder, visit, run):
    photos = [shapes_folder / "test/green circle/8.png", PHOTOS / "raccoon.jpg"]
    report = kgzsl.report(shapes_master, photos=photos, evaluate=shapes_folder / "test", run=run)
    with visit(report.html, "#photos/1") as page:
        expect(page.locator("h1")).to_contain_text(report.predictions[0].verdict)
        expect(page.locator(".sum").first).to_contain_text("its description")
        assert page.locator(".measured canvas").count() >= 3
    with visit(report.html, "#photos/2") as page:
        expect(page.locator("h1")).to_contain_text("none of these")
    with visit(report.html, "#classes") as page:
        page.get_by_role("searchbox").fill("green circle")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("green circle")
        expect(page.locator(".sentence").first).to_be_visible()


def test_a_class_shows_its_looks_and_its_look_alikes(shapes_master, visit):
    (circle,) = explanations = kgzsl.explain(shapes_master, "green circle")
    looks = next(sentence for sentence in circle.sentences if sentence.kind == "looks")
    with visit(kgzsl.Report(shapes_master, explanations).html) as page:
        expect(page.locator("section", has_text="What to look for")).to_contain_text(looks.text)
        links = page.locator(".look-alikes a")
        expect(links).to_have_text([each.ref.label for each in circle.look_alikes])
        links.first.click()
        expect(page.locator("h1")).to_have_text(circle.look_alikes[0].ref.label)
