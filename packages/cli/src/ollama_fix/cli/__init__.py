"""The `ollama-fix` command."""


def main() -> None:
    from ollama_fix.cli.commands import app

    app(prog_name="ollama-fix")
