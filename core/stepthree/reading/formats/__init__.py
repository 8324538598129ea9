"""Each file format's way from bytes to named columns of cells that are not yet cleaned."""
