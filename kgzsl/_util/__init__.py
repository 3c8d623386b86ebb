"""Helpers that know nothing of classes or photos."""
