"""The examples in the docs run as written."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest

import kgzsl
from kgzsl.experiments import Experiment
from kgzsl.learn import registry
from tests.conftest import SMALL, copy_of, needs_dgl
from tests.examples import ROOT, blocks, follow

# The tutorial, and the pages that need a server or special inputs, have tests of their own.
PAGES = "classifying taxonomy explanations correcting querying store ../README"
FILES = {
    "fruit.ttl": "<urn:apple> a <http://www.w3.org/2002/07/owl#Class> .",
    "fruit.csv": "class,attribute\napple,red",
    "seen.txt": "zebra\nlynx\nlion",
    "unseen.txt": "serval\nhorse",
    "classes.tsv": "name\twnid\nserval\tn02126139",
}


@pytest.fixture
def workplace(trained_master, tmp_path, photo, monkeypatch):
    """The current folder gets a trained store, and the files that the pages speak of."""
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    for name in ["photo", "cat", "holiday/a", "test/serval/a", "photos/serval/a", "photos/zebra/a"]:
        photo(f"{name}.jpg", seed=len(name))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KGZSL_STORE", raising=False)
    monkeypatch.setattr("kgzsl.defaults.BACKBONE", SMALL)  # SigLIP is slow on 4,017 classes
    monkeypatch.setattr(registry, "_LEARNERS", registry.learners())
    return copy_of(trained_master, tmp_path / "kgzsl-store")


@pytest.mark.parametrize("page", [*PAGES.split(), pytest.param("methods", marks=needs_dgl)])
def test_the_examples_run(page, workplace):
    tables = [code for language, code in blocks(page) if language == "csv"]
    for name, table in zip(["tools.csv", "traits.csv"], tables, strict=False):
        Path(name).write_text(table)
    examples = "".join(code for _, code in blocks(page))
    commands = list(follow(page, kgzsl=kgzsl, store=workplace))
    assert examples
    assert len(commands) == len(re.findall("^kgzsl ", examples, re.MULTILINE))


def test_the_examples_for_the_papers_run(workplace, data, photo):
    photo("photos/horse/a.jpg")
    shutil.copytree(ROOT / "experiments", "experiments")
    shutil.copytree(data / "attributes/CUB", "DIR/attributes/CUB")
    for species in sorted((data / "photos/cub").iterdir())[::8]:
        Path("DIR/photos/cub", species.name).mkdir(parents=True)
        for file in sorted(species.iterdir())[:4]:
            shutil.copy(file, Path("DIR/photos/cub", species.name))

    def adapt(command):
        if "tally" in command:
            sheet = Path("sheet.csv").read_text(encoding="utf-8")
            for rater, grades in {"a": "G,G", "b": "G,M", "c": "B,M"}.items():
                Path(f"{rater}.csv").write_text(sheet.replace(",,\n", f",{grades}\n"), "utf-8")
        return f"{command} --seeds 1 --set epochs=2" if "compare" in command else command

    *_, tally, coverage, photos, cub = (output for _, output in follow("papers", adapt))

    assert re.search(r"readability +100.0% .*\nrationality +0.0% +100.0%", tally)
    assert "rationality medium" in coverage
    assert re.search(r"\nkernel .*\nazsl-d ", photos)
    assert "| acpsg |" in cub


def test_the_example_of_an_experiment_file_is_valid():
    experiment = Experiment(tomllib.loads(dict(blocks("papers"))["toml"]))
    assert [entrant.published for entrant in experiment.entrants] == [{"zoo": {"accuracy": 50}}]
    assert experiment.figures_of(*experiment.tests) == experiment.figures


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert not anchor or anchor in slugs, f"{page.name}: {path}#{anchor}"
