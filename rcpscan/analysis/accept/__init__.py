"""Whether a delivery keeps its promise."""
