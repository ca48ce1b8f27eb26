"""One method per file: arrays in, arrays out."""
