"""Addresses, search, Back and the keyboard in the report, and what its headings say."""

import pytest
from playwright.sync_api import expect

import kgzsl
from kgzsl.store.catalogue import Catalogue
from kgzsl.store.names import unqualified

NAMES = """
:beast rdfs:label "beast" . :tool rdfs:label "tool" .
:a rdfs:subClassOf :beast ; rdfs:label "big cat" ; skos:altLabel "cat" .
:b rdfs:subClassOf :beast ; rdfs:label "cat" .
:c rdfs:subClassOf :beast ; rdfs:label "zebra" .
:d rdfs:subClassOf :c ; rdfs:label "Grévy's zebra" .
:e rdfs:subClassOf :beast ; rdfs:label "mouse" .
:f rdfs:subClassOf :tool ; rdfs:label "mouse" .
:g rdfs:subClassOf :beast ; rdfs:label "okapi" .
:h rdfs:subClassOf :beast ; rdfs:label "pony" .
"""


@pytest.fixture
def zoo(store, turtle):
    """A report on classes with awkward names, among 150 others."""
    others = "".join(f":n{n} rdfs:subClassOf :beast ." for n in range(150))
    kgzsl.load_rdf(store, turtle(NAMES + others))
    names = [*"abcdefgh", *(f"n{n}" for n in range(1, 150))]
    classes = [f"http://example.org/{name}" for name in names]
    return kgzsl.Report(store, kgzsl.explain(store, classes, seen="http://example.org/n0")).html


def go(page, address):
    page.evaluate("address => location.hash = address", address)


def test_an_address_shows_its_own_class_or_says_that_there_is_none(zoo, visit):
    with visit(zoo, "#classes/okapi") as page:
        expect(page.locator("h1")).to_have_text("okapi")
        for address, heading in [
            ("#classes/unicorn", "This report has no class “unicorn”"),
            ("#classes/100%", "This report has no class “100%”"),
            ("#classes/http://example.org/h", "pony"),
            ("#constructor", "Nothing is here"),
            ("#classes/mouse", "Several classes are called “mouse”"),
        ]:
            go(page, address)
            expect(page.locator("h1")).to_have_text(heading)
        expect(page.locator(".choices a")).to_have_text(["mouse (beast)", "mouse (tool)"])


def test_every_seen_class_can_be_found(felines, visit):
    run = kgzsl.Run(felines)
    with visit(kgzsl.report(felines).html) as page:
        for ref in felines.classes.refs(run.seen):
            go(page, f"#classes/{ref.id}")
            expect(page.locator("h1")).to_contain_text(ref.label)
            expect(page.locator(".kicker")).to_contain_text("Seen class")
    with visit(kgzsl.report(felines, classes=["serval", "tiger"]).html) as page:
        page.get_by_role("searchbox").fill("tiger")
        expect(page.locator("aside b").first).to_have_text("tiger")


def test_search_ranks_as_the_server_does_and_starts_at_the_top(zoo, store, visit):
    with visit(zoo) as page:
        names, scroller = page.locator("aside b"), page.locator("aside > div").last
        for query, found in [
            ("cat", ["cat", "big cat"]),
            ("zebras", ["zebra", "Grévy's zebra"]),
            ("ponies", ["pony"]),
            ("grevy\N{RIGHT SINGLE QUOTATION MARK}s", ["Grévy's zebra"]),
            ("mice", ["mouse (beast)", "mouse (tool)"]),
        ]:
            page.get_by_role("searchbox").fill(query)
            expect(names).to_have_text(found)
            served = Catalogue(store).listing(query)["classes"]
            assert [each["label"] for each in served] == list(map(unqualified, found))
        page.get_by_role("searchbox").fill("n")
        assert scroller.evaluate("list => (list.scrollTop = 900, list.scrollTop)") == 900
        page.get_by_role("searchbox").fill("n1")
        expect(names.first).to_have_text("n1")
        assert scroller.evaluate("list => list.scrollTop") == 0


def test_back_returns_to_the_readers_place(full, visit):
    with visit(full.html, "#photos/1") as page:
        page.locator(".known details.sentence > summary").first.click()
        link = page.locator(".measured h3 a").last
        link.scroll_into_view_if_needed()
        assert (top := page.evaluate("scrollY")) > 0
        link.click()
        page.wait_for_function("location.hash.startsWith('#classes/') && scrollY === 0")
        page.go_back()
        expect(page.locator(".known .citations").first).to_be_visible()
        assert page.evaluate("scrollY") == top


def test_back_returns_to_the_place_in_a_phones_list(zoo, visit):
    with visit(zoo, viewport={"width": 360, "height": 740}) as page:
        entry = page.locator("aside a").nth(60)
        entry.scroll_into_view_if_needed()
        top = page.evaluate("scrollY")
        entry.click()
        page.get_by_role("link", name="All classes").click()
        expect(entry).to_be_focused()
        assert page.evaluate("scrollY") == top > 0


def test_the_result_is_a_few_keys_from_the_search_box(zoo, visit):
    with visit(zoo, "#classes/okapi") as page:
        page.keyboard.press("/")
        for _ in ["the list", "its button", "the result"]:
            page.keyboard.press("Tab")
        expect(page.locator("article :focus")).to_have_count(1)
        page.keyboard.press("/")
        page.keyboard.type("pony\n")
        expect(page.locator("h1")).to_have_text("pony")
        expect(page.locator("article")).to_be_focused()


def test_each_view_has_its_own_title(full, visit):
    with visit(full.html) as page:
        for address, title in [
            ("#photos/2", "ocelot/1.png"),
            ("#classes/n02126139", "serval"),
            ("#classes", "Classes"),
            ("#evaluation", "Evaluation"),
        ]:
            go(page, address)
            expect(page).to_have_title(f"{title} · kgzsl report: kernel-1")


def test_the_page_says_what_an_imsc_is(full, visit):
    with visit(full.html, "#classes") as page:
        expect(page.locator(".glossary")).to_contain_text("An impressive seen class")
        go(page, "#classes/n02126139")
        expect(page.locator(".family")).to_contain_text("impressive seen classes (IMSCs)")


def test_a_photo_is_a_guess_among_classes_with_probabilities_along_the_hierarchy(
    shapes_master, shapes_folder, visit
):
    photo, names = shapes_folder / "test/red circle/8.png", ["red circle", "blue circle", "square"]
    predictions = kgzsl.predict(shapes_master, photo, classes=names, run="some", explain=True)
    with visit(kgzsl.Report(shapes_master, predictions=predictions).html) as page:
        expect(page.locator("h1")).to_have_text(
            f"Best guess among 3 classes {predictions[0].verdict}"
        )
        rows = page.locator(".probabilities li")
        expect(rows.locator(".name")).to_have_text(["shape", "circle", *names])
        expect(rows.first).to_contain_text(">99%")
        expect(page.locator(".probabilities li.answer")).to_contain_text("red circle")


def test_why_not_shows_the_runner_ups_own_part(shapes_master, shapes_folder, visit):
    photo, names = shapes_folder / "test/red circle/8.png", ["red circle", "blue circle"]
    predictions = kgzsl.predict(shapes_master, photo, classes=names, run="some", explain=True)
    with visit(kgzsl.Report(shapes_master, predictions=predictions).html) as page:
        expect(page.locator(".measured h3").last).to_have_text("Why not blue circle?")
        expect(page.locator(".sum").last).to_contain_text("photos of blue circle")
