"""Drawing charts with matplotlib."""
