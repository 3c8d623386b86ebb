"""Trained models: they score features, and save and load themselves."""
