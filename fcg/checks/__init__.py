"""What a grammar's constructions show without any input. `dsl.checking.checker` reports it."""
