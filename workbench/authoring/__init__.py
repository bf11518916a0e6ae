"""A grammar writer's tools, which the command, the REPL and the language server share."""
