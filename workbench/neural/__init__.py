"""What `fcg neural` shows: on the terminal, and in its report."""
