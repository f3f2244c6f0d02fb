"""From bytes to events to runs to groups."""
