"""Which chip, how many, and whose offer."""
