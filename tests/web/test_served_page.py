"""The page of `kgzsl serve`, in Chromium against a real server."""

import csv
import json
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from pyoxigraph import RdfFormat, parse

import kgzsl
from kgzsl._util.paths import PHOTOS
from kgzsl.store.examples import stored_examples
from tests.conftest import SMALL, draw
from tests.serve.running import serving

MARKUP = '<img src=x id="injected"> & {{ 1 }}'
PHONE = {"width": 360, "height": 740}


@pytest.fixture
def served(browser):
    """Open a store's page, and check afterwards that it asked no other host and had no error."""

    @contextmanager
    def opened(store, place="", read_only=False, **options):
        requests, errors = [], []
        with serving(store, read_only=read_only) as url, browser.new_page(**options) as page:
            page.set_default_timeout(60_000)
            page.on("request", lambda request: requests.append(request.url))
            page.on("console", lambda message: errors.append(message.text))
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(url + place)
            page.wait_for_selector("header nav a")
            yield page
        assert [r for r in requests if not r.startswith((url, "data:", "blob:"))] == []
        assert [error for error in errors if not re.search(r"status of 4\d\d", error)] == []

    return opened


@pytest.fixture
def pictures(tmp_path):
    """Save pictures of shapes, each under its class's name."""

    def save(*names):
        paths = [tmp_path / "album" / f"{name} {n}.png" for n, name in enumerate(names)]
        paths[0].parent.mkdir(exist_ok=True)
        for seed, (name, path) in enumerate(zip(names, paths, strict=True)):
            draw(name, 20 + seed).save(path)
        return paths

    return save


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def choose(page, name, files):
    with page.expect_file_chooser() as chooser:
        button(page, name).click()
    chooser.value.set_files(files)


def add_photos(page, files):
    choose(page, "Add photos", files)
    expect(page.locator("aside li")).to_have_count(len(files))
    expect(page.locator(".progress progress")).to_be_hidden()


def pick(page, box, text, option=None):
    page.get_by_role("combobox", name=box).fill(text)
    page.get_by_role("option").get_by_text(option or text, exact=True).click()


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_text(encoding="utf-8")


def go(page, address):
    page.evaluate("address => location.hash = address", address)


def test_a_folder_gets_the_answers_of_predict_and_they_download(shapes, served, pictures):
    paths = pictures("red circle", "blue square", "green triangle", "red square")
    folder, predictions = paths[0].parent, kgzsl.predict(shapes, sorted(paths))
    (folder / "broken.jpg").write_text("no photo")
    (folder / "notes.txt").write_text("no photo")
    with served(shapes) as page:
        choose(page, "Add a folder", folder)
        expect(page.locator("aside b")).to_have_text([p.answer.ref.label for p in predictions])
        expect(page.locator(".progress .notice")).to_contain_text("album/broken.jpg")
        expect(page.locator(".toast")).to_contain_text("Passed over 1 file")

        table = downloaded(page, page.get_by_role("link", name="Download CSV"))
        names = {row["image"] for row in csv.DictReader(table.splitlines())}
        assert names == {f"album/{path.name}" for path in paths}
        assert list(parse(downloaded(page, page.get_by_role("link", name="RDF")), RdfFormat.TURTLE))

        page.reload()
        page.get_by_role("searchbox").fill("squares")
        expect(page.locator("aside li")).to_have_count(2)
        button(page, "Clear").click()
        expect(page.get_by_text("Drop photos here")).to_be_visible()


def test_answers_appear_before_the_last_photo_is_sent(shapes, served, pictures):
    held = []
    with served(shapes) as page:

        def hold_the_second(route):
            held.extend([route] if route.request.method == "POST" else [])
            if len(held) != 2 or route is not held[1]:
                route.continue_()

        page.route("**/api/photos?*", hold_the_second)
        choose(page, "Add photos", pictures(*["red circle"] * 5))
        expect(page.locator(".progress")).to_contain_text("3 of 5 photos")
        expect(page.locator("aside li")).to_have_count(3)
        while len(held) < 2:
            page.wait_for_timeout(50)
        held[1].continue_()
        expect(page.locator("aside li")).to_have_count(5)


def test_a_folder_can_be_dropped_and_a_photo_pasted_and_names_stay_text(shapes, served, pictures):
    paste = """(bytes) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png"));
      document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }"""
    dropped, pasted = pictures("red circle", "blue square")
    name, content = "<img src=x id=injected> & co.png", pasted.read_bytes()
    dropped.rename(dropped.with_name(name))
    pasted.unlink()
    with served(shapes, "#query") as page:
        chromium = page.context.new_cdp_session(page)
        data = {"items": [], "files": [str(dropped.parent)], "dragOperationsMask": 1}
        for step in ["dragEnter", "dragOver", "drop"]:
            chromium.send("Input.dispatchDragEvent", {"type": step, "x": 9, "y": 9, "data": data})
        names = page.locator("aside .words > small")
        expect(names).to_have_text([f"album/{name}"])
        page.evaluate(paste, list(content))
        expect(names).to_have_text([f"album/{name}", "image.png"])
        page.locator("aside li a").first.click()
        expect(page.locator(".hero > figure")).to_have_text(f"album/{name}")
        assert page.locator("#injected").count() == 0


def test_a_photo_opens_onto_its_reasons(shapes, served, pictures):
    kgzsl.edit(shapes, "red circle", attributes=["a round shape"])
    (path,) = pictures("red circle")
    with served(shapes) as page:
        add_photos(page, [path])
        with page.expect_response("**/views/photos/*") as view:
            page.locator("aside li a").click()
        traits = view.value.json()["photos"][0]["reasons"]["traits"]
        expect(page.locator("article h1")).to_contain_text("guess among 13 classes")
        expect(page).to_have_title(f"{path.name} · kgzsl")
        expect(page.locator(".probabilities")).to_contain_text("red circle")
        expect(page.locator(".checked")).to_contain_text("a round shape")
        seen = [each["trait"] for each in traits if each["verdict"] == "seen"]
        expect(page.locator(".checked figcaption")).to_have_text(seen)
        assert page.locator(".measured canvas").count() >= 3
        page.locator(".known details.sentence > summary").first.click()
        expect(page.locator(".known .source").first).to_be_visible()
        page.locator(".probabilities").get_by_role("link", name="red circle").click()
        expect(page.locator("h1")).to_have_text("red circle")
        page.go_back()
        expect(page.locator(".known .source").first).to_be_visible()


def test_candidates_and_confidence_change_answers_with_no_upload(shapes, served, pictures):
    with served(shapes) as page:
        add_photos(page, pictures("red circle"))
        methods, answer = [], page.locator("aside b")
        page.on("request", lambda request: methods.append(request.method))
        pick(page, "Add a candidate", "square", "any kind of square")
        expect(answer).not_to_have_text("red circle")
        pick(page, "Add a candidate", "circle")
        expect(answer).to_have_text("circle")
        page.reload()
        button(page, "Remove circle").click()
        button(page, "Remove any kind of square").click()
        for percent in [1, 99]:
            with page.expect_response(f"**/api/photos?confidence={percent / 100}") as response:
                page.get_by_role("slider").fill(str(percent))
            expect(answer).to_have_text(response.value.json()["photos"][0]["answer"]["label"])
        assert set(methods) == {"GET"}


def test_a_correction_teaches_the_others_and_can_be_undone(shapes, served, pictures):
    kgzsl.add(shapes, "wug", parent="shape")
    with served(shapes) as page:
        add_photos(page, pictures("red circle", "red circle", "blue square"))
        page.get_by_role("slider").fill("1")
        answers = page.locator("aside b")
        expect(answers).to_have_text(before := ["blue square", "red circle", "red circle"])
        page.locator("aside li a").last.click()
        pick(page, "Another class", "wug")
        expect(page.locator("article h1")).to_have_text("Confirmed by you wug")
        expect(answers).to_have_text(["blue square", "wug", "wug"])
        expect(page.locator(".toast")).to_contain_text("1 other answer changed")
        assert [each.source.ref.label for each in stored_examples(shapes)] == ["wug"]
        button(page.locator(".toast"), "Undo").click()
        expect(answers).to_have_text(before)
        assert stored_examples(shapes) == []


def test_review_goes_by_keyboard_doubtful_first_and_outlasts_a_restart(shapes, served, pictures):
    paths = [*pictures("red circle", "blue square"), PHOTOS / "coffee.jpg"]
    with served(shapes) as page:
        add_photos(page, paths)
        listed = page.evaluate("fetch('api/photos').then((response) => response.json())")
        names = {photo["id"]: photo["image"] for photo in listed["photos"]}
        first, second, _ = (names[id] for id in listed["review"])
        page.get_by_role("link", name="Review the doubtful").click()
        shown, count = page.locator(".review figcaption"), page.locator(".review p.note")
        expect(shown).to_have_text(first)
        page.keyboard.press("s")
        expect(shown).to_have_text(second)
        page.keyboard.press("1")
        expect(count).to_contain_text("1 confirmed, 1 to go")
        button(page.locator(".review"), "Undo").wait_for()
        page.keyboard.press("z")
        expect(count).to_contain_text("0 confirmed")
        expect(shown).to_have_text(second)
        page.keyboard.press("o")
        page.keyboard.type("green square\n")
        expect(count).to_contain_text("1 confirmed")
    with served(shapes) as page:
        add_photos(page, paths)
        expect(page.locator("aside li", has_text="confirmed")).to_contain_text(second)
        go(page, "#classes/green square")
        button(page.locator(".ledger li", has_text=second), "Remove").click()
        expect(page.locator(".ledger")).to_have_count(0)


def test_classes_can_be_browsed_added_edited_and_removed(shapes, served):
    with served(shapes, "#classes") as page:
        heading = page.locator("h1")
        page.locator("aside").get_by_role("link", name="shape").click()
        page.locator(".kinds").get_by_role("link", name="circle").click()
        expect(heading).to_have_text("circle")
        page.keyboard.press("/")
        page.keyboard.type("blue squares\n")
        expect(heading).to_have_text("blue square")
        expect(page.locator(".crumbs a")).to_have_text(["shape", "square"])

        button(page, "Add a class").click()
        page.get_by_label("In a sentence").fill("no sentence")
        button(page, "Add").click()
        expect(page.locator("dialog .refusal")).to_contain_text("does not say what the class is")
        page.get_by_label("In a sentence").fill("A sun disc is a circle with a yellow face.")
        button(page, "Add").click()
        expect(heading).to_have_text("sun disc")
        expect(page.locator(".crumbs a").last).to_have_text("circle")

        button(page, "Edit").click()
        page.get_by_label("Name", exact=True).fill(MARKUP)
        page.get_by_label("It also has").fill("rays, long ones\nan orange rim")
        button(page, "Save").click()
        expect(heading).to_have_text(MARKUP)
        expect(page.locator("article .chip")).to_have_text(["an orange rim", "rays, long ones"])
        assert page.locator("#injected").count() == 0
        button(page.locator(".ledger"), "Undo").click()
        expect(heading).to_have_text("sun disc")

        button(page, "Remove").click()
        expect(heading).to_have_text("Classes")
        go(page, "#classes/sun disc")
        expect(page.locator("article")).to_contain_text("No class is called 'sun disc'")


def test_queries_run_and_their_mistakes_are_told(shapes, served):
    with served(shapes, "#query") as page:
        editor, results = page.get_by_label("SPARQL"), page.locator(".results")
        expect(editor).to_have_value(re.compile("SELECT"))
        button(page, "Run").click()
        expect(results.locator("tbody tr")).to_have_count(13)
        for query, shown in [
            ("ASK { ?s ?p ?o }", "Yes"),
            ("CONSTRUCT WHERE { ?s rdfs:label ?o }", "green circle"),
            ("SELECT nonsense", "query"),
            (f"SELECT ?a ?b {{ VALUES (?a ?b) {{ ({json.dumps('=' + MARKUP)} -1) }} }}", MARKUP),
        ]:
            editor.fill(query)
            editor.press("Control+Enter")
            expect(results).to_contain_text(shown)
            expect(results.locator(".refusal")).to_have_count(int("nonsense" in query))
        table = downloaded(page, button(page, "Download CSV"))
        assert list(csv.reader(table.splitlines())) == [["a", "b"], [f"'={MARKUP}", "-1"]]


def test_an_empty_store_leads_to_a_run_and_the_page_follows_other_writers(
    store, served, shapes_folder, tmp_path
):
    with served(store) as page:
        expect(page.locator("h1")).to_have_text("Start with your classes")
        choose(page, "Choose a table", shutil.copy(shapes_folder / "shapes.csv", tmp_path))
        expect(page.locator("h1")).to_have_text("Train on your 13 classes")
        expect(button(page, "Train")).to_be_visible()
        kgzsl.train(store, backbone=SMALL, device="cpu")
        expect(page.locator("h1")).to_have_text("Drop photos here")
        expect(page).to_have_title("Photos · kgzsl")


def test_a_read_only_page_offers_no_change(shapes, served, pictures):
    with served(shapes, read_only=True) as page:
        add_photos(page, pictures("red circle"))
        page.locator("aside li a").click()
        expect(page.locator("article")).to_contain_text("read-only")
        go(page, "#classes/circle")
        expect(page.locator("h1")).to_have_text("circle")
        expect(page.get_by_role("button")).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_nothing_overflows_a_phone(shapes, served, pictures, scheme):
    with served(shapes, viewport=PHONE, color_scheme=scheme) as page:
        add_photos(page, pictures("red circle", "blue square"))
        for place, shown in [
            (page.locator("aside li a").first.get_attribute("href"), ".measured"),
            ("#photos", "aside"),
            ("#review", ".review"),
            ("#classes/red circle", ".crumbs"),
            ("#query", "option >> nth=0 >> .."),
        ]:
            go(page, place)
            expect(page.locator(shown)).to_be_visible()
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 128) == (scheme == "dark")
