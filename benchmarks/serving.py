"""What `kgzsl serve` adds to the time that the encoder takes for a photo."""

from collections.abc import Iterator

from benchmarks.bench import LONG, Bench
from benchmarks.measure import Cost
from benchmarks.rows import Line


def serve(bench: Bench) -> Iterator[Line]:
    """`/api/photos` needs real photos, since the drawn ones repeat and it would know them."""
    store = bench.made("default_run", "feline" if bench.quick else "animal")
    count = 4 if bench.quick else 41
    inputs = store, bench.made("photos", bench.data, count, 0), bench.device
    for path in ["/api/predict", *(["/api/photos"] if bench.data else [])]:
        alone, _ = bench.call("sides.requests:encoder", *inputs, path != "/api/predict")
        ours, _ = bench.call("sides.requests:served", *inputs, path, seconds=LONG)
        cost = f"{ours.amount / alone.amount:.2f}x" if ours.amount and alone.amount else "none"
        work, size = f"`POST {path}`, against the encoder alone", f"1 photo, median of {count - 1}"
        yield Line(work, size, _shown(alone), _shown(ours), f"costs {cost}", "at most 1.3x")


def _shown(cost: Cost) -> str:
    return cost.failure or f"{1000 * cost.amount:.0f} ms"
