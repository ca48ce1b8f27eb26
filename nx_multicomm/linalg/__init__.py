"""Products, eigenvectors and similarity. The only importer of GraphBLAS."""
