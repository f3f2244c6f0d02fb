"""Scores, RCP verdicts, scaling, cost and choice. Nothing here reads or writes a file."""
