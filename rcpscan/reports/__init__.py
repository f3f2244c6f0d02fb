"""The wording of each report."""
