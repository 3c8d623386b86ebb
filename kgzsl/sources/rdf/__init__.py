"""Load RDF, OWL and OBO files, and a store's own export.

A file becomes quads (`parsing`), whose graphs each get a place in the store (`importing`). All the
store's files are read as one `vocabulary`, from which each gets its derived graph (`interpreting`).
"""

from kgzsl.sources.rdf.load import load_rdf

__all__ = ["load_rdf"]
