"""The report on sizes, by their mean times."""
