"""`kgzsl serve`: a page, an HTTP API and a SPARQL endpoint around one store."""
