"""The command line: thin commands over the Python API."""

# Each of these modules adds its commands to `main`.
from kgzsl.cli import corrections, demo, experiments, explain, models, report, sources, store  # noqa: F401
from kgzsl.cli.app import main

__all__ = ["main"]
