"""Imports run the way that docs/architecture.md says, however they are written."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

import kgzsl

PACKAGE = Path(kgzsl.__file__).parent
LAYERS = """defaults _util store sources checks explain encoders datasets model learn classify
experiments adding web cli"""
IMPORTERS = ("import_module", "__import__")
COMPUTED = "a name that is known only at run time"


def imported_names(source, package):
    """The dotted names that a module of `package` imports, or takes from an imported `kgzsl`."""
    nodes = list(ast.walk(ast.parse(source)))
    aliases = [alias for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    roots = {"kgzsl", *(alias.asname for alias in aliases if alias.name == "kgzsl")}
    taken = [alias for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names]
    importers = (*IMPORTERS, *(a.asname for a in taken if a.asname and a.name in IMPORTERS))
    yield from (alias.name for alias in aliases)
    for node in nodes:
        match node:
            case ast.ImportFrom(module, names, level):
                start = resolve_name("." * level + (module or ""), package)
                yield from (f"{start}.{alias.name}" for alias in names)
            case ast.Attribute(ast.Name(root), name) if root in roots:
                yield f"kgzsl.{name}"
            case ast.Call(ast.Name("getattr"), [ast.Name(root), name, *_]) if root in roots:
                yield f"kgzsl.{name.value}" if isinstance(name, ast.Constant) else COMPUTED
            case ast.Call(call) if ast.unparse(call).endswith(importers):
                yield from called_for(node, package)
            case ast.Constant(str(text)) if re.fullmatch(r"kgzsl\.[\w.:]+", text):
                yield from filter(is_in_a_layer, [text.partition(":")[0]])


def called_for(call, package):
    """The names in a call of `import_module` or `__import__`, however it gives its arguments."""
    values = [*call.args, *(keyword.value for keyword in call.keywords)]
    match values:
        case [ast.Constant(name), ast.Constant(str(start))]:
            yield resolve_name(name, start)
        case [ast.Constant(name), *_, ast.List(members)]:
            yield from (f"{name}.{ast.literal_eval(member)}" for member in members)
        case [ast.Constant(name), *_]:
            yield resolve_name(name, package)
        case _:
            yield COMPUTED


def is_in_a_layer(name):
    """A string such as "kgzsl.ttl" names a file."""
    return name.split(".")[1] in LAYERS.split()


def layers_used(source, package):
    for name in imported_names(source, package):
        match name.split("."):
            case ["kgzsl", public] if public in kgzsl.__all__:
                yield getattr(kgzsl, public).__module__.split(".")[1]
            case ["kgzsl", layer, *_] if not layer.startswith("__"):
                yield layer
            case [other] if other == COMPUTED:
                yield COMPUTED


@pytest.mark.parametrize(
    "source",
    [
        "import kgzsl.learn.task",
        "from kgzsl.learn import task",
        "from kgzsl import learn",
        "from kgzsl import train",
        "import kgzsl as k; k.train()",
        "from ..learn.task import Task",
        "from .. import learn",
        "def later():\n import kgzsl.learn",
        "importlib.import_module('kgzsl.learn')",
        "import_module('..learn', __package__)",
        "import_module('.learn', 'kgzsl')",
        "import_module(name='.learn', package='kgzsl')",
        "from importlib import import_module as load; load('..learn', __package__)",
        "__import__('kgzsl.learn')",
        "__import__('kgzsl', fromlist=['learn'])",
        "getattr(kgzsl, 'train')",
        "sys.modules['kgzsl.learn']",
        "pkgutil.resolve_name('kgzsl.learn:train')",
        "subprocess.run([sys.executable, '-m', 'kgzsl.learn.task'])",
    ],
)
def test_every_form_of_import_is_seen(source):
    assert set(layers_used(source, "kgzsl.store")) == {"learn"}


def test_imports_run_one_way():
    order, faults = LAYERS.split(), set()
    for file in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*__.py")):
        path = file.relative_to(PACKAGE)
        own = path.parts[0].removesuffix(".py")
        allowed = set(order[: order.index(own) + 1])
        if own == "learn":  # it meets `explain` only in the store
            allowed.remove("explain")
        used = layers_used(file.read_text(), ".".join(["kgzsl", *path.parent.parts]))
        faults |= {(path.as_posix(), layer) for layer in used if layer not in allowed}
    # One imports all of learn/methods, and the other picks a `load_` function by its source.
    assert faults == {("learn/registry.py", COMPUTED), ("experiments/bench.py", COMPUTED)}
