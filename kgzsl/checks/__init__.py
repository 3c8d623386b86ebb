"""Check a store: its shapes with SHACL, its logic with HermiT, and whether it knows enough."""

from kgzsl.checks.report import CheckReport, check

__all__ = ["CheckReport", "check"]
