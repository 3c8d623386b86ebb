"""The real process under many clients, and killed in the middle of a write."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product

import httpx
import psutil

import kgzsl
from kgzsl.store.examples import stored_examples
from tests.serve.conftest import files, ok, upload
from tests.serve.running import process

CLIENTS, REQUESTS, FLIPS = 8, 2000, 4
LEVEL = 1.1  # of the memory that the process had after the same work, done serially


def connected(url):
    return httpx.Client(base_url=url, timeout=300, trust_env=False)


class Switch:
    """A write that is made and undone in turn. It counts the flips begun and acknowledged."""

    def __init__(self, make, undo):
        self._steps = make, undo
        self.begun = self.done = 0

    def flip(self, client):
        self.begun += 1
        ok(self._steps[self.done % 2](client))
        self.done += 1


def test_eight_clients_get_the_serial_results(shapes):
    """Each read must give what it gave alone, in a state that the store had while it ran."""
    with process(shapes) as (server, url), connected(url) as first:
        names = ["red circle", "blue square", "green triangle", "red square"]
        ids, sent = upload(first, *names), files(*names[:2])

        def correction(id, name):
            path = f"/api/photos/{id}/class"
            return Switch(lambda c: c.put(path, json={"class": name}), lambda c: c.delete(path))

        switches = [
            correction(ids[0], "green circle"),
            correction(ids[1], "blue square"),
            Switch(
                lambda c: c.patch("/api/classes/red square", json={"name": "tile"}),
                lambda c: c.delete(f"/api/edits/{ok(c.get('/api/edits'))[-1]['number']}"),
            ),
        ]
        labels = "SELECT ?name { ?class a kg:Class ; rdfs:label ?name } ORDER BY ?name"
        reads = {  # each with how often it comes, by which few need the network
            lambda c: c.post("/api/predict", files=sent[:1]): 1,
            lambda c: c.get(f"/api/photos/{ids[2]}"): 1,
            lambda c: c.get("/sparql", params={"query": labels}): 5,
            lambda c: c.get("/api/explain?class=green triangle"): 3,
            lambda c: c.post("/api/photos", files=sent): 20,
            lambda c: c.get("/api/photos?confidence=0.5"): 20,
            lambda c: c.get("/api/photos?classes=circle,square"): 20,
            lambda c: c.get("/api/classes?search=square"): 20,
            lambda c: c.get("/api/examples"): 10,
        }

        def result(read, client):
            found = ok(read(client))
            return found | {"generation": None} if isinstance(found, dict) else found

        serial = {}
        for switch in [0, 1, 0, 2, 0, 1, 0, 2]:  # through all eight states, and back
            state = tuple(each.done % 2 for each in switches)
            serial[state] = {read: result(read, first) for read in reads}
            switches[switch].flip(first)
        assert len({str(list(results.values())) for results in serial.values()}) == 8
        settled = psutil.Process(server.pid).memory_info().rss

        def work(number):
            share = REQUESTS // CLIENTS
            chosen = random.Random(number).choices(list(reads), list(reads.values()), k=share)
            with connected(url) as client:
                for step, read in enumerate(chosen):
                    if number < len(switches) and step % (share // FLIPS + 1) == 0:
                        switches[number].flip(client)
                    earliest = [each.done for each in switches]
                    found = result(read, client)
                    spans = (range(e, s.begun + 1) for e, s in zip(earliest, switches, strict=True))
                    states = {tuple(n % 2 for n in counts) for counts in product(*spans)}
                    assert found in [serial[state][read] for state in states]

        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(work, range(CLIENTS)))
        assert all(result(read, first) == serial[0, 0, 0][read] for read in reads)
        final = psutil.Process(server.pid).memory_info().rss
        print(f"{settled / 1e6:.0f} MB after the serial requests, {final / 1e6:.0f} MB at the end")
        assert final < LEVEL * settled
        assert len(list(shapes.path.glob("generation-*"))) <= 4


def test_a_kill_during_a_write_loses_nothing_acknowledged(shapes):
    names, acknowledged = ["red circle", "blue square", "green triangle"], []
    with process(shapes) as (server, url), connected(url) as client, ThreadPoolExecutor() as pool:
        ids = upload(client, *names)
        ok(client.get("/sparql?query=ASK{}"))
        helpers = psutil.Process(server.pid).children()

        def confirm_all():
            with suppress(httpx.TransportError):
                for id, name in zip(ids, names, strict=True):
                    ok(client.put(f"/api/photos/{id}/class", json={"class": name}))
                    acknowledged.append(name)

        confirming = pool.submit(confirm_all)
        while len(acknowledged) < 2 or not (shapes.path / "generation-stage").exists():
            assert not confirming.done(), confirming.result()
            time.sleep(0.005)
        server.kill()
        confirming.result()
    assert acknowledged == names[:2]
    assert {example.source.ref.label for example in stored_examples(shapes)} == {*acknowledged}
    run = kgzsl.Run(shapes)
    assert {shapes.classes.label(node) for node in run.seen} == {*acknowledged}
    assert not run.stale_sources()
    _, alive = psutil.wait_procs(helpers, 5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    kgzsl.add(shapes, "oval", parent="shape")  # no lock is left
