"""Make the benchmarks' inputs. Each function writes to the path that it is given first."""

import json
import random
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

import kgzsl
from kgzsl import KnowledgeStore, Run, defaults
from kgzsl.store.vocab import PREFIXES, class_id


def train_animals(path, data):
    from kgzsl.experiments import listed_split, one_hop_split

    store = KnowledgeStore(path)
    if data:
        kgzsl.load_attributes(store, Path(data, "xzsl/AttributeGraph.json"))
        listed_split(store, "usual", Path(data, "xzsl/seen.txt"), Path(data, "xzsl/unseen.txt"))
    else:
        one_hop_split(store, "usual")
    kgzsl.train(store, "kernel", run="all", device="cpu")
    kgzsl.train(store, "kernel", run="split", split="usual", device="cpu")


def wordnet(path, root):
    kgzsl.load_wordnet(KnowledgeStore(path), root)


def default_run(path, root):
    wordnet(path, root)
    kgzsl.train(KnowledgeStore(path))


def nouns(path, data):
    from kgzsl.experiments import listed_split

    store = KnowledgeStore(path)
    kgzsl.load_wordnet(store, text=False)
    listed_split(store, "usual", _seen(), _unseen(data)[:4970])
    kgzsl.train(store, "kernel", run="split", split="usual", device="cpu")


def unseen_list(path, data):
    Path(path).write_text("\n".join(_unseen(data)))


def _seen():
    from kgzsl.encoders.backbones import trained_wnids

    return trained_wnids(defaults.PAPERS_BACKBONE)


def _unseen(data):
    """ImageNet-21k's unseen classes, or else as many other nouns."""
    from kgzsl.sources.synsets import NounSynsets

    if data:
        return json.loads(Path(data, "imagenet-21k/imagenet-split.json").read_text())["test"]
    others = {class_id(synset.node) for synset in NounSynsets()} - set(_seen())
    return random.Random(0).sample(sorted(others), 20_842)


def photos(path, data, count, width):
    """Real photos or drawn ones. With a `width`, they are enlarged and given a camera's grain."""
    folder, generator = Path(path), np.random.default_rng(0)
    folder.mkdir()
    real = sorted(Path(data).glob("photos/imagenet/*/*")) if data else []
    files = [] if width else real[:: max(len(real) // count, 1)][:count]
    size = (width or 500, (width or 500) * 3 // 4)
    for number in range(0 if files else min(count, 4)):
        drawn = Image.fromarray(generator.integers(256, size=(12, 16, 3), dtype=np.uint8))
        image = Image.open(real[number * 100]).convert("RGB") if real else drawn
        grain = generator.integers(-8, 9, (*size[::-1], 1), dtype=np.int16)
        pixels = (np.asarray(image.resize(size, Image.BICUBIC)) + grain).clip(0, 255)
        files.append(folder / f".{number}")
        Image.fromarray(pixels.astype(np.uint8)).save(files[-1], "JPEG", quality=90)
    for number, file in enumerate(islice(cycle(files), count)):
        # What follows a JPEG's end changes no pixel, and keeps a cache from knowing the copy.
        (folder / f"{number}.jpg").write_bytes(file.read_bytes() + b"%d" % number)


def class_folder(path, data, count):
    Path(path).mkdir()
    photos(Path(path, "animal"), data, count, 0)


def feature_rows(path, store, count):
    """That many rows of 32 features for ten seen classes, and again for ten unseen ones."""
    run, generator = Run(KnowledgeStore(store), "split"), np.random.default_rng(0)
    Path(path).mkdir()
    for name, nodes in [("seen", run.seen[:10]), ("unseen", run.unseen[:10])]:
        labels = generator.integers(len(nodes), size=count)
        features = generator.standard_normal((count, 32), np.float32)
        features += generator.standard_normal((len(nodes), 32), np.float32)[labels]
        metadata = {"classes": json.dumps(list(map(class_id, nodes)))}
        save_file({"features": features, "labels": labels}, f"{path}/{name}.safetensors", metadata)


def rdf_file(path, triples):
    """A tree of classes in Turtle, with five triples to a class. 2,000 of them have a gloss."""
    Path(path).mkdir()
    with Path(path, "classes.ttl").open("w") as file:
        file.writelines(f"@prefix {name}: <{base}> .\n" for name, base in PREFIXES.items())
        file.write("@prefix : <http://example.org/classes/> .\n")
        for n in range(1, triples // 5 + 1):
            gloss = f'skos:definition "A round fruit with {n} black seeds."'
            file.write(
                f':c{n} a owl:Class ; rdfs:label "class {n}"@en ; rdfs:subClassOf :c{n // 10} ; '
                f'skos:altLabel "kind {n}"@en ; {gloss if n <= 2000 else f"skos:notation {n}"} .\n'
            )


def pairs(path, store, run):
    """The store's triples, and each unseen class with each of its IMSCs and their entities."""
    store = KnowledgeStore(store)
    trained = Run(store, run)
    entities = {row["class"]: row["entity"].value for row in store.select("links")}
    found = [(node, imsc.ref.node) for node in trained.unseen for imsc in trained.imscs(node)]
    rows = [[u.value, s.value, entities.get(u), entities.get(s)] for u, s in found]
    Path(path).mkdir()
    Path(path, "pairs.json").write_text(json.dumps(rows))
    sources = [graph.name for graph in store.info() if graph.kind == "source"]
    store.export(Path(path, "graph.nt"), sources)


def split_sizes(path, store):
    runs = {name: Run(KnowledgeStore(store), name) for name in ["split", "all"]}
    Path(path).write_text(json.dumps({name: len(run.unseen) for name, run in runs.items()}))


def an_unseen_class(path, store):
    Path(path).write_text(class_id(Run(KnowledgeStore(store), "split").unseen[-1]))
