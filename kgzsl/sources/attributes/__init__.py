"""Load class attributes: the Attribute Graph, AwA, CUB, xlsa17's files and users' tables."""

from kgzsl.sources.attributes.load import load_attributes

__all__ = ["load_attributes"]
