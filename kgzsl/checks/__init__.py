"""Check a store: its shapes with SHACL, and its logic with HermiT."""

from kgzsl.checks.report import CheckReport, check

__all__ = ["CheckReport", "check"]
