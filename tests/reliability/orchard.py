"""A tiny taxonomy with made-up features, which needs no download to train on."""

import numpy as np

import kgzsl

FAMILIES = {
    "citrus": ["lemon", "orange", "lime"],
    "pome": ["apple", "pear", "quince"],
    "drupe": ["plum", "cherry", "apricot"],
}
SEEN = [name for names in FAMILIES.values() for name in names[:2]]
UNSEEN = [names[2] for names in FAMILIES.values()]
HIERARCHY = "".join(
    f':{name} rdfs:subClassOf :{parent} ; rdfs:label "{name}"@en .\n'
    for parent, names in [*FAMILIES.items(), ("fruit", FAMILIES)]
    for name in names
)
PREFIXES = "@prefix : <http://example.org/> .\n" + "".join(
    f"@prefix {name}: <{kgzsl.store.vocab.PREFIXES[name]}> .\n" for name in ["rdfs", "owl", "skos"]
)


def plant(folder):
    """Write fruit.ttl, words.txt, unseen.txt, train.npz and test.npz."""
    random = np.random.default_rng(0)
    looks = {"fruit": np.ones(8)}
    for (family, names), look in zip(FAMILIES.items(), np.eye(3, 8), strict=True):
        looks |= {name: look + random.normal(0, 0.1, 8) for name in [family, *names]}
    for file, names in [("train.npz", SEEN), ("test.npz", UNSEEN)]:
        labels = np.repeat(names, 8)
        features = [looks[name] + random.normal(0, 0.1, 8) for name in labels]
        np.savez(folder / file, features=np.float32(features), labels=labels)
    words = (" ".join([name, *map(str, look.round(3))]) for name, look in looks.items())
    (folder / "words.txt").write_text("\n".join(words) + "\n")
    (folder / "unseen.txt").write_text("\n".join(UNSEEN) + "\n")
    (folder / "fruit.ttl").write_text(PREFIXES + HIERARCHY)
    return folder


def train(store, folder, **options):
    given = {"features": "train.npz", "vectors": "words.txt", "unseen": "unseen.txt"}
    paths = {option: folder / file for option, file in given.items()}
    return kgzsl.train(store, **(paths | {"device": "cpu", "run": "first"} | options))


def grow(folder):
    """A store in `folder` with the taxonomy and a run."""
    store = kgzsl.KnowledgeStore(plant(folder) / "store")
    kgzsl.load_rdf(store, folder / "fruit.ttl")
    train(store, folder)
    return store


def content(store):
    """Every quad and array, and the merged graph, but no times."""
    rows = store.query(
        "SELECT * { { GRAPH ?g { ?s ?p ?o } } UNION { ?s ?p ?o } "
        "FILTER (?p NOT IN (prov:generatedAtTime, kg:knowledgeAsOf)) }"
    )
    files = [row["file"].value for row in store.select("store/arrays")]
    arrays = {(f, key, array.tobytes()) for f in files for key, array in store.arrays(f).items()}
    return arrays | {tuple(row.values()) for row in rows}
