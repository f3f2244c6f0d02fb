"""The records that pass between the stages, and that results.json stores."""
