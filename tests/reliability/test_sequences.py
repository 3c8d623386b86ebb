"""Random sequences of commands, against a plain model of what the store should hold."""

from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import kgzsl
from kgzsl import KgzslError, KnowledgeStore, Run
from kgzsl._util.traversal import reachable
from tests.reliability import orchard

# Look-alikes lie in different files, or come from `add`, and must all stay apart.
TABLES = {"früchte.csv": ["Bär", "かき", "S9", "काम"], "果物.csv": ["Bar", "かぎ", "слива"]}
ADDED = ["S9+", "कम", "تفاح", "Ωμέγα"]
FRUIT = {name: {parent} for parent, names in orchard.FAMILIES.items() for name in names}
FRUIT |= {family: {"fruit"} for family in orchard.FAMILIES} | {"fruit": set()}

families = st.sampled_from(list(orchard.FAMILIES))


class Commands(RuleBasedStateMachine):
    def __init__(self, folder, files):
        super().__init__()
        self.folder, self.files, self.numbers = folder, files, count()
        self.store = KnowledgeStore(files / "store").copy_to(folder / "store")
        self.store.remove("first")
        self.sources = {"fruit.ttl": dict(FRUIT)}  # for each, the parents of its classes
        self.descriptions = {}
        self.edits = {}  # by number: a class, and its new parent or description, or else None
        self.train()

    def knowledge(self):
        parents = {name: own for source in self.sources.values() for name, own in source.items()}
        texts = dict(self.descriptions)
        for name, change in self.edits.values():
            if name in parents and change is None:
                above = parents.pop(name)
                parents |= {n: own - {name} | above for n, own in parents.items() if name in own}
            elif name in parents:
                parent = change.get("parent")
                if parent in parents and name not in reachable([parent], parents.get):
                    parents[name] = {parent}
                texts |= {name: change["description"]} if "description" in change else {}
        return parents, {name: text for name, text in texts.items() if text and name in parents}

    def editable(self):
        """The run cannot do without its seen classes, and tables and `add` need the families."""
        return sorted(self.knowledge()[0].keys() - {*orchard.SEEN, *orchard.FAMILIES, "fruit"})

    @initialize(choice=st.randoms(), text=st.sampled_from(["bitter", "苦い"]))
    def start_with_edits(self, choice, text):
        """Few sequences would have any otherwise."""
        self.edit(choice, text)
        self.edit(choice, None)

    @rule()
    def train(self):
        orchard.train(
            self.store, self.files, unseen=None, steps=1, knowledge="text+hierarchy+words"
        )
        self.learned = self.knowledge()

    @rule(file=st.sampled_from(list(TABLES)), parents=st.lists(families, min_size=1, max_size=4))
    def load(self, file, parents):
        rows = dict(zip(TABLES[file], parents, strict=False))
        text = "".join(f"{name},{parent}\n" for name, parent in rows.items())
        (self.folder / file).write_text(f"name,parent\n{text}", encoding="utf-8")
        kgzsl.load_taxonomy(self.store, self.folder / file)
        self.sources[file] = {name: {parent} for name, parent in rows.items()}

    @precondition(lambda self: self.sources.keys() & TABLES.keys())
    @rule()
    def reload(self):
        for file in sorted(self.sources.keys() & TABLES.keys()):
            parents = [parent for (parent,) in self.sources[file].values()]
            self.load(file, parents)

    @rule(note=st.integers(0, 9))
    def load_facts_that_no_run_uses(self, note):
        (self.folder / "notes.ttl").write_text(f"{orchard.PREFIXES} :lime :price {note} .")
        kgzsl.load_rdf(self.store, self.folder / "notes.ttl")
        self.sources["notes.ttl"] = {}

    @rule(name=st.sampled_from(ADDED), parent=families, text=st.sampled_from(["", "sour", "甘い"]))
    def add(self, name, parent, text):
        if any(edited == name for edited, _ in self.edits.values()):
            return
        kgzsl.add(self.store, name, parent=parent, description=text)
        self.sources[name] = {name: {parent, *self.sources.get(name, {}).get(name, ())}}
        self.descriptions |= {name: text} if text else {}
        self.learned = self.knowledge()

    @precondition(lambda self: len(self.sources) > 1)
    @rule(choice=st.randoms())
    def remove(self, choice):
        name = choice.choice(sorted(self.sources.keys() - {"fruit.ttl"}))
        assert kgzsl.remove(self.store, name) == [name]
        before = self.knowledge()
        self.descriptions.pop(name, None)
        self.sources.pop(name)
        self.edits = {number: edit for number, edit in self.edits.items() if edit[0] != name}
        if self.knowledge() != before:
            self.learned = self.knowledge()

    @precondition(lambda self: self.editable())
    @rule(choice=st.randoms(), text=st.sampled_from([None, None, "", "bitter", "苦い"]))
    def edit(self, choice, text):
        (parents, texts), name = self.knowledge(), choice.choice(self.editable())
        parent = choice.choice([*orchard.FAMILIES, *self.editable()])
        change = {"parent": parent} if text is None else {"description": text}
        is_idle = parents[name] == {parent} if text is None else texts.get(name, "") == text
        if is_idle or (text is None and name in reachable([parent], parents.get)):
            with pytest.raises(KgzslError, match=r"own ancestor|change nothing"):
                kgzsl.edit(self.store, name, **change)
            return
        self.edits[kgzsl.edit(self.store, name, **change).number] = name, change
        self.learned = self.knowledge()

    @precondition(lambda self: len(set(self.editable()) - set(ADDED)) > 1)
    @rule(choice=st.randoms())
    def remove_a_class(self, choice):
        name = choice.choice([name for name in self.editable() if name not in ADDED])
        assert kgzsl.remove(self.store, name) == [name]
        self.edits[max(self.edits, default=0) + 1] = name, None
        self.learned = self.knowledge()

    @precondition(lambda self: self.edits)
    @rule(choice=st.randoms())
    def undo(self, choice):
        del self.edits[number := choice.choice(list(self.edits))]
        assert kgzsl.undo(self.store, number).number == number
        self.learned = self.knowledge()

    @rule()
    def move_to_a_new_store(self):
        export, before = self.export(), orchard.content(self.store)
        self.store = KnowledgeStore(self.folder / f"store-{next(self.numbers)}")
        kgzsl.load_rdf(self.store, export)
        assert orchard.content(self.store) == before

    @rule(parent=families)
    def edit_an_export_and_load_it(self, parent):
        export, (earlier,) = self.export(), self.sources["fruit.ttl"]["lime"]
        link = "/lime> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <http://example.org/"
        text = export.read_text(encoding="utf-8").replace(link + earlier, link + parent)
        export.write_text(text, encoding="utf-8")
        kgzsl.load_rdf(self.store, export)
        self.sources["fruit.ttl"]["lime"] = {parent}

    def export(self):
        self.store.export(path := self.folder / f"export-{next(self.numbers)}.nq")
        return path

    @invariant()
    def the_store_holds_what_it_was_given(self):
        classes = self.store.classes
        nodes = {row["child"] for row in self.store.select("hierarchy")}
        labels = {node: classes.label(node) for node in nodes}
        parents = {labels[node]: set(map(labels.get, classes.parents(node))) for node in nodes}
        described = {labels[node]: classes.gloss(node) for node in nodes if classes.gloss(node)}
        assert (parents, described) == self.knowledge()
        assert len(nodes) == len(parents)
        graphs = [*self.sources, "first", *(["edits"] if self.edits else [])]
        assert sorted(g.name for g in self.store.info()) == sorted(graphs)
        assert [edit.number for edit in kgzsl.edits(self.store)] == list(self.edits)

    @invariant()
    def the_run_is_stale_exactly_when_its_knowledge_has_changed(self):
        run = Run(self.store, quiet=True)
        assert bool(run.stale_sources()) == (self.knowledge() != self.learned)
        assert "notes.ttl" not in run.stale_sources()
        if not run.stale_sources():
            assert set(map(self.store.classes.label, run.classes)) == self.learned[0].keys()


def test_any_sequence_of_commands_keeps_the_store_and_its_run_right(files, tmp_path_factory):
    run_state_machine_as_test(
        lambda: Commands(tmp_path_factory.mktemp("sequence"), files),
        settings=settings(max_examples=12, stateful_step_count=15),  # the profile fixes the seed
    )
