import shutil

import nltk
import pytest

import kgzsl
from kgzsl import KgzslError
from kgzsl.sources import resources


def test_the_animals_have_names_glosses_and_links(animals_master):
    assert animals_master.query("""ASK {
      wn:02126139-n rdfs:label "serval"@en ; skos:altLabel "Felis serval"@en ;
        skos:definition ?gloss ; rdfs:subClassOf/rdfs:label "wildcat"@en ;
        kg:memberOf/skos:altLabel "genus Felis"@en .
      wn:01503061-n kg:hasPart/rdfs:label "wing"@en .
      FILTER CONTAINS(?gloss, "long-legged")
    }""")
    assert animals_master.to_dgl().num_nodes() == 4017


def test_several_roots_by_name_and_id(store):
    kgzsl.load_wordnet(store, root=["equine", "n02124623"], text=False)
    assert {"zebra", "serval"} < {ref.label for ref in store.to_dgl().classes}
    with pytest.raises(KgzslError):
        store.find("dog")


def test_a_second_root_keeps_the_first_unless_it_is_to_replace_it(store, cli):
    def load(*options):
        return cli(store, "load", "wordnet", "--no-text", "--root", *options).output

    load("zebra")
    assert "Kept 4 classes" in load("lynx.n.02")
    assert [store.find(name).label for name in ["zebra", "bobcat"]] == ["zebra", "bobcat"]
    assert "no longer has these classes: common zebra" in load("lynx.n.02", "--replace")
    with pytest.raises(KgzslError, match="No class"):
        store.find("zebra")


@pytest.mark.parametrize(
    ("root", "message"),
    [("aniaml", "Did you mean .*animal"), ("crane", "ambiguous"), ("n00000001", "No class")],
)
def test_a_bad_root_leaves_no_store(store, root, message):
    with pytest.raises(KgzslError, match=message):
        kgzsl.load_wordnet(store, root=root)
    assert not store.path.exists()


def test_another_version_is_refused(store, tmp_path):
    nouns = (resources.wordnet_dir() / "data.noun").read_bytes()
    (tmp_path / "data.noun").write_bytes(nouns.replace(b"WordNet 3.0", b"WordNet 3.1"))
    with pytest.raises(KgzslError, match=r"WordNet 3\.1, but"):
        kgzsl.load_wordnet(store, path=tmp_path)


def test_without_apt_wordnet_comes_through_nltks_downloader(tmp_path, monkeypatch):
    (tmp_path / "wordnet").mkdir()
    (tmp_path / "wordnet/data.noun").write_text("nouns")

    def download(package, folder, **options):  # leaves an archive where NLTK does
        shutil.make_archive(f"{folder}/corpora/{package}", "zip", tmp_path, package)

    monkeypatch.setattr(nltk, "download", download)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("KGZSL_CACHE", str(tmp_path / "cache"))
    assert (resources.wordnet_dir() / "data.noun").read_text() == "nouns"
