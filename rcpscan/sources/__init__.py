"""Where logs come from: studies and locks, folders, archives, GitHub and the cache."""
