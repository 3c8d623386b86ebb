"""The command line: thin commands over the Python API."""

# Each of these modules adds its commands to `main`.
from kgzsl.cli import (  # noqa: F401
    corrections,
    demo,
    experiments,
    explain,
    listing,
    models,
    report,
    serve,
    sources,
    store,
)
from kgzsl.cli.app import main

__all__ = ["main"]
