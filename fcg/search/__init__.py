"""The search: a greedy dive, then, if that is not enough, a complete search with a forecast."""
