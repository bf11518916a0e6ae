"""One module for each subcommand of `fcg`."""
