"""Taxonomies in the forms in which they are published."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import kgzsl
from kgzsl import KgzslError
from kgzsl.sources.taxonomy import load, reading
from kgzsl.sources.taxonomy.load import read_taxonomy
from kgzsl.sources.taxonomy.scientific import without_author
from kgzsl.store.class_lists import class_names

BIRDS = {"bird": [], "duck": ["bird"], "goose": ["bird"], "teal": ["duck"]}
DUCKS = {"Anatidae": [], "Anas": ["Anatidae"], "Anas crecca": ["Anas"]}
GARDEN = {"Garden": [], "Tools": ["Garden"], "Rakes": ["Tools"], "Pots, Tubs & Boxes": ["Garden"]}
PATHS = ["Garden", "Garden > Tools", "Garden > Tools > Rakes", "Garden > Pots, Tubs & Boxes"]
UUID = "01234567-89ab-cdef-0123-456789abcde"


@pytest.fixture
def file(tmp_path):
    def write(content, name="classes"):
        is_text = isinstance(content, str)
        path = tmp_path / f"{name}.{'csv' if is_text else 'json'}"
        path.write_text(content if is_text else json.dumps(content), encoding="utf-8")
        return path

    return write


def tree(path, /, names=None, root=(), **columns):
    """Each label, with those of its parents."""
    entries = read_taxonomy(path, columns, names, root).entries
    return {
        e.label: sorted([*(entries[p].label for p in e.parents), *e.outside])
        for e in entries.values()
    }


def facts(store, name):
    node, classes = store.find(name).node, store.classes
    return (
        classes.label(node),
        classes.gloss(node),
        sorted(map(classes.label, classes.parents(node))),
    )


@pytest.mark.parametrize(
    "content",
    [
        "id,name,parent\n1,bird,\n2,duck,1\n3,goose,1\n4,teal,2",
        "Nr;Name;Parent\n4;teal;2\n1;bird;\n2;duck;1\n3;goose;1",
        "taxon_id,parent_taxon_id,name\n1,,bird\n2,1.0,duck\n3,1.0,goose\n4,2.0,teal",
        "tsn|complete_name|parent_tsn|name_usage\n1|bird|0|valid\n2|duck|1|valid\n"
        "3|goose|1|valid\n4|teal|2|valid\n5|fowl|0|invalid",
        "code,label,parent_code\nB,bird,NULL\nD,duck,B\nG,goose,B\nT,teal,D",
        "taxon_id\tancestry\tname\n1\t\tbird\n2\t1\tduck\n3\t1\tgoose\n4\t1/2\tteal",
        "id,taxonID,parentNameUsageID,scientificName\n1,u:1,u:9,bird\n2,u:2,u:1,duck\n"
        "3,u:3,u:1,goose\n4,u:4,u:2,teal",
        "id,name,parent\n1,duck,bird\n2,goose,bird\n3,teal,1\n4,bird,",
        "id,name,parent\n1,bird,\n2,duck,1E+00\n3,goose,1E+00\n4,teal,2E+00",
        "id,label,parent\n1,duck,bird\n2,goose,bird\n3,teal,duck\n4,bird,",
        "order,family,common_name\nbird,duck,teal\nbird,,goose",
        "class,broader\nbird,\nduck,bird\ngoose,bird\nteal,duck",
        "Level 2,Level 1,Level 3\nduck,bird,teal\ngoose,bird,goose",
        "category,subcategory,item\nbird,duck,teal\n,goose,",
        "name,path\nteal,bird/duck\ngoose,bird/goose",
        "/bird/duck/teal\n/bird/goose",
        "bird\n  duck\n    teal\n  goose",
        "- bird\n\t- duck\n\t\t- teal\n\t- goose",
        "bird:\n- duck\n  - teal\n- goose",
        "| name | parent |\n|---|---|\n| bird | |\n| duck | bird |\n|goose|bird|\n|teal|duck|",
        "bird 0\nbird/duck 1\nbird/duck/teal 2\nbird/goose 3",
        "bird -> duck\nbird -> goose\nduck -> teal",
        "duck -> bird\ngoose -> bird\nteal -> duck",
        "bird,,\n,duck,\n,,teal\n,goose,",
        "7,bird,,\n8,bird,duck,\n5,bird,duck,teal\n9,bird,goose,",
        {"name": "bird", "children": [{"name": "duck", "children": ["teal"]}, {"name": "goose"}]},
        {
            "LabelName": "bird",
            "Subcategory": [
                {"LabelName": "duck", "Subcategory": [{"LabelName": "teal"}]},
                {"LabelName": "goose"},
            ],
        },
        {"bird": {"duck": ["teal"], "goose": None}},
        {"bird": {}, **{name: {"parent": its[0]} for name, its in BIRDS.items() if its}},
        [{"name": name, "parents": its} for name, its in BIRDS.items()],
        [["bird"], ["bird", "duck"], ["bird", "duck", "teal"], ["bird", "goose"]],
        [
            {"id": "/m/1", "name": "bird", "child_ids": ["/m/2", "/m/3"]},
            {"id": "/m/2", "name": "duck", "child_ids": ["/m/4"]},
            {"id": "/m/3", "name": "goose", "child_ids": []},
            {"id": "/m/4", "name": {"en": "teal", "de": "Krickente"}, "child_ids": []},
        ],
    ],
)
def test_every_form_gives_the_same_hierarchy(file, content):
    assert tree(file(content)) == BIRDS


@pytest.mark.parametrize(
    "content",
    [
        "family,genus,species\nAnatidae,Anas,Anas crecca",
        "Species,Genus,Family\ncrecca,Anas,Anatidae\nNA,Anas,Anatidae",
        'family,genus,species\nAnatidae,Anas,"Anas crecca Linnaeus, 1758"',
        "class_name,family,genus\nAnas crecca,Anatidae,Anas",
        "family,genus,species,taxonRank,scientificName,taxonKey\n"
        "Anatidae,Anas,Anas crecca,SPECIES,Anas crecca L.,8\n"
        "Anatidae,Anas,Anas crecca,SPECIES,Nettion crecca (L.),9",
        "dwc:family,dwc:genus,dwc:specificEpithet\nAnatidae,Anas,crecca",
        "taxon_family_name,taxon_genus_name,scientific_name\nAnatidae,Anas,Anas crecca",
        'scientificName,higherClassification\n"Anas crecca Linnaeus, 1758",Anatidae | Anas',
        "taxonID\tparentNameUsageID\tscientificName\tfamily\tgenus\tremarks\n"
        '7\t6\tAnas crecca Linnaeus, 1758\tAnatidae\tAnas\t"Teal" of authors',
        "id\tfamily\tgenus\tscientificName\n"
        + "".join(f"{sighting}\tAnatidae\tAnas\tAnas crecca L.\n" for sighting in range(5)),
        [{"id": 0, "name": "Anas crecca", "genus": "Anas", "family": "Anatidae"}],
        {
            "offset": 0,
            "results": [
                {"key": 7, "canonicalName": "Anas crecca", "genus": "Anas", "family": "Anatidae"}
            ],
        },
    ],
)
def test_ranks(file, content):
    assert tree(file(content)) == DUCKS


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(["# Version: 1", *PATHS]),
        "\n".join(["name,parent", *PATHS]),
        "\n".join(f"{7 * n} - {path}" for n, path in enumerate(PATHS)),
        "\n".join(f"gid://shop/Category/g-{n}   : {path}" for n, path in enumerate(PATHS)),
        "\n".join(["id,category", *(f'{n},"{path}"' for n, path in enumerate(PATHS))]),
        PATHS[2:],
    ],
)
def test_paths(file, content):
    assert tree(file(content)) == GARDEN


@pytest.mark.parametrize(
    "content",
    [
        "AC/DC\n2 euro coin\nsea horse",
        "name\nAC/DC\n2 euro coin\nsea horse",
        "0: AC/DC\n1: 2 euro coin\n2: sea horse",
        "1 AC/DC\n2 2 euro coin\n3 sea horse",
        "/m/01,AC/DC\n/m/02,2 euro coin\n/m/03,sea horse",
        ["AC/DC", "2 euro coin", "sea horse"],
        {"id2label": {"0": "AC/DC", "1": "2 euro coin", "2": "sea horse"}, "depth": 12},
        {"AC/DC": 0, "2 euro coin": 1, "sea horse": 2},
    ],
)
def test_lists(file, content):
    assert tree(file(content)) == {"AC/DC": [], "2 euro coin": [], "sea horse": []}


def test_shopifys_and_cocos_json(file):
    shoes = {"id": "g:2", "name": "Shoes", "parent_id": "g:1", "children": []}
    shoes["attributes"] = [{"id": "a:1", "name": "Colour"}]
    top = {"id": "g:1", "name": "Apparel", "parent_id": None}
    top["children"] = [{"id": "g:2", "name": "Shoes"}]
    shop = {"version": "1", "verticals": [{"name": "Apparel", "categories": [top, shoes]}]}
    assert tree(file(shop)) == {"Apparel": [], "Shoes": ["Apparel"]}
    kinds = enumerate([("person", "person"), ("vehicle", "bus")])
    categories = [{"supercategory": above, "id": n, "name": name} for n, (above, name) in kinds]
    coco = {"images": [{"id": 1}], "categories": categories}
    assert tree(file(coco)) == {"person": [], "vehicle": [], "bus": ["vehicle"]}


def test_a_workbook_of_levels(tmp_path):
    book = Workbook()
    for number, path in enumerate(PATHS):
        book.active.append([number, *path.split(" > ")])
    book.save(tmp_path / "shop.xlsx")
    assert tree(tmp_path / "shop.xlsx") == GARDEN


def test_a_checklist_gives_common_names_and_synonyms(store, file):
    rows = [
        "taxonID;parentNameUsageID;acceptedNameUsageID;scientificName;vernacularName;"
        "taxonomicStatus;description;source",
        "1;;;Anas Linnaeus, 1758;;accepted;;x",
        "2;1;2;Anas crecca Linnaeus, 1758;teal|common teal;accepted;a small duck;x",
        "3;1;2;Nettion crecca (Linnaeus, 1758);;synonym;;x",
        "4;1;9;Anas boschas L.;;synonym;;x",
    ]
    report = kgzsl.load_taxonomy(store, file("\n".join(rows)))
    assert (report.counts, report.unused) == ((2, 2, 1, 1), ["source"])
    assert "not accepted: Anas boschas" in str(report)
    for name in ["common teal", "Anas crecca", "Anas crecca Linnaeus, 1758", "Nettion crecca"]:
        assert facts(store, name) == ("teal", "a small duck", ["Anas"])


def test_a_synonym_in_a_species_list_stands_for_its_accepted_name(file):
    text = "taxonKey,scientificName,acceptedTaxonKey,acceptedScientificName,family,genus,species\n"
    text += "3,Nettion crecca (L.),2,Anas crecca L.,Anatidae,Anas,Anas crecca"
    assert tree(file(text)) == DUCKS


@pytest.mark.parametrize(
    "content",
    [
        "family,genus,species,name\nAnatidae,Anas,Anas crecca,teal",
        "family,genus,name,scientific_name\nAnatidae,Anas,teal,Anas crecca",
        "TAXON_ORDER,CATEGORY,PRIMARY_COM_NAME,SCI_NAME,FAMILY,GENUS\n"
        "1,species,teal,Anas crecca,Anatidae,Anas",
        f"{UUID}0;;;Anatidae;Anas;crecca;teal",
    ],
)
def test_a_common_name_is_the_label(file, content):
    assert tree(file(content)) == {"Anatidae": [], "Anas": ["Anatidae"], "teal": ["Anas"]}


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("Anas crecca carolinensis Gmelin, 1789", "Anas crecca carolinensis"),
        ("Poa annua L. subsp. annua", "Poa annua subsp. annua"),
        ("Apion ulicis de Geer, 1775", "Apion ulicis"),
        ("Aloe vera (L.) Burm. f.", "Aloe vera"),
        ("Pinus contorta Douglas ex Loudon", "Pinus contorta"),
        ("Mentha \u00d7 piperita L.", "Mentha \u00d7 piperita"),
        ("Bombus (Psithyrus) rupestris (Fabricius, 1793)", "Bombus (Psithyrus) rupestris"),
        ("Felidae Fischer de Waldheim, 1817", "Felidae"),
        ("Rosa 'Golden Wings'", "Rosa 'Golden Wings'"),
        ("Influenza A virus", "Influenza A virus"),
        ("Bombus sp. 2", "Bombus sp. 2"),
        ("Panthera Leo", "Panthera Leo"),
    ],
)
def test_an_author_is_no_part_of_a_name(given, name):
    assert without_author(given) == name


@pytest.mark.parametrize(
    "content",
    [
        "bird > Morus\ntree > Morus",
        "family,genus\nbird,Morus\ntree,Morus",
        "id,name,parent\n1,bird,\n2,tree,\n3,Morus,1\n4,Morus,2",
        {"bird": ["Morus"], "tree": ["Morus"]},
    ],
)
def test_namesakes_are_different_classes(store, file, content):
    assert "Morus (bird), Morus (tree)" in str(kgzsl.load_taxonomy(store, file(content)))
    assert facts(store, "Morus (tree)") == ("Morus (tree)", "", ["tree"])
    with pytest.raises(KgzslError, match=r"(?s)ambiguous.*\(bird\).*\(tree\)"):
        store.find("Morus")


def test_a_gap_in_the_ranks_makes_no_namesake(file):
    text = "class,order,family,genus\nAves,Anseriformes,Anatidae,Anas\nAves,,Anatidae,Anser"
    assert tree(file(text))["Anser"] == tree(file(text))["Anas"] == ["Anatidae"]


def test_a_level_in_two_spellings_is_one_class_with_a_note(store, file):
    report = kgzsl.load_taxonomy(store, file("category,name\nFruit,fig\nFRUIT,plum"))
    assert report.counts.classes == 3
    assert "Fruit = FRUIT" in str(report)


def test_a_lone_blank_repeats_nothing(file):
    assert tree(file("name,family\nteal,Anatidae\nrook,"))["rook"] == []


def test_a_class_may_be_called_as_a_list_of_records_is(file):
    assert tree(file({"birds": ["emu"], "items": ["cup"]}))["cup"] == ["items"]


names = st.sampled_from(["a", "b", "a b", "a (b)", "1", "2"])


@given(st.lists(st.tuples(names, st.integers(0, 9)), min_size=1, max_size=10))
def test_each_id_is_a_class_under_its_parent(tmp_path_factory, rows):
    parents = {f"i{n}": [f"i{above}"] if above < n else [] for n, (_, above) in enumerate(rows)}
    lines = (
        f"{id},{name},{''.join(parents[id])}" for id, (name, _) in zip(parents, rows, strict=True)
    )
    path = tmp_path_factory.mktemp("ids") / "ids.csv"
    path.write_text("\n".join(["id,name,parent_id", *lines]))
    entries = read_taxonomy(path).entries
    assert {entry.id: list(entry.parents) for entry in entries.values()} == parents
    assert len(tree(path)) == len(rows)


def test_a_table_of_names_and_parents_keeps_its_meaning(store, file):
    text = "id,name,parent,family,common_name\n1,Morus,bird,a,b\n2,Morus,tree,c,d\n3,a > b,Nine,e,f"
    report = kgzsl.load_taxonomy(store, file(text))
    assert report.unused == ["id", "family", "common_name"]
    assert store.find("Morus").iri == "urn:kgzsl:class:morus"
    assert facts(store, "Morus") == ("Morus", "", ["bird", "tree"])
    assert facts(store, "a > b") == ("a > b", "", ["Nine"])


def test_what_an_export_writes_for_nothing_is_no_parent(file):
    text = '"","name","parent","description","wnid"\n1,tool,NA,NA,NA\n2,saw,tool,NULL,NA'
    entries, notes, _ = read_taxonomy(file(text))
    assert [(e.label, e.outside, e.description, e.wnid) for e in entries.values()] == [
        ("tool", (), "", ""),
        ("saw", (), "", ""),
    ]
    assert notes == ["Took these cells as empty: NA, NULL"]
    assert tree(file("name,parent\nNone,NA\nsaw,None")) == {"None": [], "saw": ["None"]}


@pytest.mark.parametrize(
    "header", ["subclass,superclass", "class,superclass", "name,superclass", "hyponym,hypernym"]
)
def test_links_under_other_headings(file, header):
    found = tree(file(f"{header}\nduck,bird\nteal,duck\ngoose,bird"))
    assert found == {"duck": ["bird"], "teal": ["duck"], "goose": ["bird"]}


def test_a_cell_lists_parents_that_have_rows(file):
    found = tree(file("name,parent\ntool,\ntoy,\nspade,tool; toy\nkite,toy|sail"))
    assert (found["spade"], found["kite"]) == (["tool", "toy"], ["toy|sail"])


def test_options_name_the_columns(store, file, cli):
    path = file("Vögel\nArt;Gruppe;Text\nteal;duck;small\n")
    assert "--name" in cli(store, "load", "taxonomy", path, status=1).output
    cli(store, "load", "taxonomy", path, "--name", "art", "--parent", "2", "--description", "Text")
    assert facts(store, "teal") == ("teal", "small", ["duck"])
    assert tree(file("b,a\nduck,bird\ngoose,bird\n"), levels="a,b")["duck"] == ["bird"]
    assert tree(file("duck,bird\nteal,duck"), name="1", parent="2")["duck"] == ["bird"]
    nested = file({"Titel": "bird", "Arten": [{"Titel": "duck"}]})
    assert tree(nested, name="Titel", children="Arten") == {"bird": [], "duck": ["bird"]}


def test_a_second_file_names_the_ids(store, file, caplog):
    path = file({"LabelName": "/m/1", "Subcategory": [{"LabelName": "/m/2"}]})
    assert kgzsl.load_taxonomy(store, path).counts == (2, 0, 0, 1)
    assert "--names" in caplog.text
    kgzsl.load_taxonomy(store, path, names=file("/m/1,Tool\n/m/2,Rake", "names"))
    assert facts(store, "/m/2") == ("Rake", "", ["Tool"])
    common = file("id,vernacularName,language\n1,Ente,de\n1,duck,en", "names")
    assert tree(file("taxonID,scientificName\n1,Anas"), common) == {"duck": []}


def test_a_root_keeps_a_part(file):
    assert tree(file(PATHS), root=["tools"]) == {"Tools": [], "Rakes": ["Tools"]}


def test_lines_that_start_with_a_wordnet_id_are_synsets(cats, file):
    path = file("n02129165 lion, Panthera leo\nn02126139 serval\n")
    assert [cats.find(name).label for name in class_names(path)] == ["lion", "serval"]
    assert cats.find("n02126139-Serval").label == "serval"
    before = facts(cats, "lion")
    assert kgzsl.load_taxonomy(cats, path).counts == (2, 2, 0, 0)
    assert facts(cats, "lion") == before


def test_a_class_list_may_be_a_table_or_json(file):
    assert class_names(file("id;name;wnid\n1;lion;n02129165\n2;emu;")) == ["n02129165", "emu"]
    assert class_names(file(["lion", "emu"])) == ["lion", "emu"]


def test_options_say_whether_slashes_make_paths(file):
    path = file("fruit/fig\nfruit/plum")
    assert tree(path, path="1") == {"fruit": [], "fig": ["fruit"], "plum": ["fruit"]}
    assert tree(path, name="1") == {"fruit/fig": [], "fruit/plum": []}


def test_quotes_keep_a_comma_in_a_class_list(file):
    assert class_names('"horse, striped",okapi') == ["horse, striped", "okapi"]
    assert class_names(file('"horse, striped"\n"6"" nail"\nnail 6"')) == [
        "horse, striped",
        '6" nail',
        'nail 6"',
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("name\n", "no rows"),
        ("teal,duck\nmallard,duck", "no header row .* 'teal, duck'"),
        ("Art,parent\nteal,duck", "which column .* Art, parent"),
        ("name,parent_id\nbird,\nduck,1", "no column has those ids"),
        ("id,name,parent_id\n1,bird,2\n2,duck,1", "its own ancestor"),
        ("id,name,parent_id\n1,bird,\n1,duck,", "the id 1 .* differ in their name"),
        ("id,name,parent_id\n1,bird,\n2,,1", "has no name"),
        ("Toys\n1 - Dolls\n2 - Kites", "'Toys' .* has no id"),
        ("n02129165 n02126139 lion", "more than a WordNet id"),
        ('[{"name": "teal"}]', "looks like JSON"),
        ({"teal": "duck"}, "what 'duck' is to 'teal'"),
        ({"name": "teal", "traits": [{"name": "small"}]}, "--children traits"),
        ([{"Titel": "teal"}], "which column .* Titel"),
        ([], "no classes"),
        ({"teal": ["has a green patch on its wing"]}, "Cannot tell what .* is to 'teal'"),
        ("1/2 in nut\n1/4 in nut", "whether '1/2 in nut' .* is a path or a name"),
        ("name,parent\nGarden,\nGarden > Pots,Tubs", "a path or a name"),
        ("category,Art\nbird,duck\nbird,goose", "which column .* category, Art"),
        ("id,parent_id\n1,\n2,1", "the id 1 .* has no name"),
        ({"children": [{"name": None, "size": 1, "children": ["teal"]}]}, "has no name"),
    ],
)
def test_a_refusal_names_the_cause(file, content, cause):
    with pytest.raises(KgzslError, match=cause):
        tree(file(content))


def test_a_file_past_the_limit_is_refused(file, monkeypatch):
    monkeypatch.setattr(load, "MAX_CLASSES", 2)
    with pytest.raises(KgzslError, match=r"4 classes.*--root"):
        tree(file(PATHS))
    assert len(tree(file(PATHS), root=["Tools"])) == 2
    monkeypatch.setattr(reading, "MAX_FILE", 10)
    with pytest.raises(KgzslError, match="more than 10 bytes"):
        tree(file(PATHS))


@pytest.mark.parametrize(
    ("name", "counts", "asked", "label", "parents"),
    [
        ("inat-taxonomy.csv", (29, 29, 0, 27), "Aves", "Aves", ["Vertebrata"]),
        ("inat2018-categories.json", (14_029, 14_029, 0, 14_023), "Anas", "Anas", ["Anatidae"]),
        (
            "bbox_labels_600_hierarchy.json",
            (602, 0, 0, 601),
            "/m/0167gd",
            "/m/0167gd",
            ["/m/0138tl"],
        ),
        ("taxonomy.en-US.txt", (5795, 5795, 0, 5774), "bird food", "Bird Food", ["Bird Supplies"]),
        (
            "speciesnet-taxonomy-excerpt.txt",
            (20, 20, 0, 18),
            "Accipiter cooperii",
            "cooper's hawk",
            ["accipiter"],
        ),
        ("LOC_synset_mapping.txt", (1000, 1000, 0, 0), "n01440764", "tench", []),
    ],
)
def test_published_taxonomies(store, data, name, counts, asked, label, parents):
    assert kgzsl.load_taxonomy(store, data / "vocabularies" / name).counts == counts
    assert facts(store, asked) == (label, "", parents)


@pytest.mark.parametrize("gap", [" ", "\t", ",", ", "])
@pytest.mark.parametrize("order", [1, -1])
def test_an_edge_list_of_wordnet_ids(file, store, gap, order):
    big_cat, lion, tiger, tigress = "n02127808", "n02129165", "n02129604", "n02129923"
    links = [(big_cat, lion), (big_cat, tiger), (tiger, tigress)]
    report = kgzsl.load_taxonomy(store, file("\n".join(gap.join(one[::order]) for one in links)))
    assert f"{lion} is a kind of {big_cat}" in str(report)
    for parent, child in links:
        assert list(store.classes.parents(store.find(child).node)) == [store.find(parent).node]


def test_an_edge_list_of_numbers_takes_its_names_from_a_second_file(file):
    names = file("id,name\n0,bird\n1,duck\n2,goose\n3,teal", "names")
    assert tree(file("0 1\n0 2\n1 3"), names) == BIRDS


def test_options_for_tables_are_not_passed_over_for_rdf(store, turtle, cli):
    path = turtle(":duck rdfs:subClassOf :bird .")
    refusal = cli(store, "load", "taxonomy", path, "--root", "duck", status=1)
    assert "loaded whole" in refusal.output
    assert "2 classes" in cli(store, "load", "taxonomy", path).output


def test_an_edge_list_under_headings_that_a_space_divides(file):
    assert tree(file("child parent\nn02129165 n02127808")) == {"n02129165": ["n02127808"]}


def test_a_supercategory_of_none_is_no_class_but_a_category_may_be(file):
    pairs = [("fruit", "none"), ("lime", "fruit"), ("none", "none")]
    categories = [{"id": n, "name": a, "supercategory": b} for n, (a, b) in enumerate(pairs)]
    assert tree(file({"categories": categories})) == {"fruit": [], "lime": ["fruit"], "none": []}
