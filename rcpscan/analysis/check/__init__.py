"""Whether new runs are worse than a baseline's."""
