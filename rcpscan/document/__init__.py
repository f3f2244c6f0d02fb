"""Format-neutral documents, and the composition of each report."""
