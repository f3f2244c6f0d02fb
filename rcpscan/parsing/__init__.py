"""From bytes to events, and from events to attempts at training."""
