"""Which columns models may read, and those columns as numbers."""
