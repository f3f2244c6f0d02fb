"""Pure calculations: from attempts to runs, groups, series, decisions and verdicts."""
