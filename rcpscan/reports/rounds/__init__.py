"""The report on results, by their scores."""
