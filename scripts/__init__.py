"""Scripts that write the package's data files."""
