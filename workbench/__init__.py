"""What a person touches: the `fcg` command, the REPL, pages and plots."""


def load_ipython_extension(shell: object) -> None:
    from workbench.notebook import register

    register(shell)
