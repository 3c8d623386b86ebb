"""The graph networks, which regress the seen classifiers from node vectors."""
