"""Read the Attribute Graph of Geng et al. (2021). It has an `@graph` key, but is not JSON-LD."""

from pathlib import Path
from typing import Any

from kgzsl._util.errors import KgzslError
from kgzsl._util.tables import read_json
from kgzsl.sources.attributes.dialect import parse
from kgzsl.sources.attributes.facts import AttributeData, Fact, Subject

_RECORD = '{"c": {"id": "n02391049", "name": "zebra"}, "a": "has", "v": "stripes"}'


def read_graph(path: Path) -> AttributeData:
    """One fact for each record that has a value."""
    document = read_json(path)
    records = document.get("@graph") if isinstance(document, dict) else document
    if not isinstance(records, list):
        raise KgzslError(f'{path} is not an Attribute Graph. It needs {{"@graph": [{_RECORD}]}}.')
    reading = AttributeData(path, benchmark=True)
    for number, record in enumerate(records, 1):
        try:
            subject = _subject(record["c"])
            attribute = parse(record["v"] or "", record["a"] or "")
        except (KeyError, TypeError, AttributeError) as error:
            raise KgzslError(
                f"Record {number} of {path} is not of the form {_RECORD}. "
                "Correct it or, if the file is JSON-LD, use `kgzsl load rdf`."
            ) from error
        if attribute.value:
            reading.facts.append(Fact(subject, attribute, holds=True))
        else:
            reading.empty += 1
    return reading


def _subject(entry: dict[str, Any]) -> Subject:
    id, name = str(entry.get("id") or "").strip(), (entry.get("name") or "").strip()
    if id.isdecimal() and len(id) <= 3:  # a bird's number in CUB, which spells it 017.Cardinal
        return Subject(f"{int(id):03}.{name}")
    return Subject(name or id, id)
