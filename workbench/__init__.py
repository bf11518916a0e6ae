"""What a person touches: the `fcg` command, the REPL, pages and plots."""
