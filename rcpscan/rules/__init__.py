"""What each benchmark is in each round: data, and look-ups in it."""
