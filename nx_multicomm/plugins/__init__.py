"""The NetworkX backend and the igraph methods."""
