"""Word attributes so that "Both " + verb + complement is a true sentence."""

from kgzsl.sources.traits.given import Attribute, attribute

__all__ = ["Attribute", "attribute"]
