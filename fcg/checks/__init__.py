"""What a grammar's constructions show without any input. `dsl.checker` reports it."""
