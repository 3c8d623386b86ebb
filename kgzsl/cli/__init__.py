"""The command line: thin commands over the Python API."""

# Each of these modules adds its commands to `main`.
from kgzsl.cli import (  # noqa: F401
    corrections,
    demo,
    experiments,
    explain,
    listing,
    models,
    sources,
    store,
    web,
)
from kgzsl.cli.app import main

__all__ = ["main"]
