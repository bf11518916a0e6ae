"""What `fcg play` does for every game. The games themselves are in `workbench.games`."""
