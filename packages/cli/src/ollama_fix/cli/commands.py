"""The commands and their options. Each imports its own work, so that `--help` starts quickly."""

import contextlib
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(
    help="Make agents work on Ollama: no message or call is lost silently, and no example is run.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # a traceback's locals could show prompts and keys
)

_HOST_HELP = "Ollama's address. The default is OLLAMA_HOST, or else 127.0.0.1:11434."
Host = Annotated[str | None, typer.Option(metavar="URL", help=_HOST_HELP)]
MinCtx = Annotated[int | None, typer.Option(help="The smallest window to allocate.")]
MaxCtx = Annotated[int | None, typer.Option(help="The largest window to allocate.")]
DropOldest = Annotated[
    bool, typer.Option("--drop-oldest", help="Drop old turns of a prompt that cannot fit.")
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Accept only calls that Ollama would parse.")
]
Tap = Annotated[
    bool, typer.Option(help="Generate past Ollama's parser where it could lose a call.")
]
AskAgain = Annotated[bool, typer.Option(help="Follow up, or go on with, a reply that needs it.")]
ThinkingBudget = Annotated[
    int | None,
    typer.Option(metavar="TOKENS", help="Close a model's thinking after so many tokens."),
]
SpareModel = Annotated[
    str | None, typer.Option(metavar="NAME", help="Answer for names that Ollama does not have.")
]


class Api(StrEnum):
    OPENAI = "openai"
    ANTHROPIC = "anthropic"


class Framework(StrEnum):
    LANGCHAIN = "langchain"
    OPENAI = "openai"
    LLAMAINDEX = "llamaindex"
    HTTP = "http"


@contextlib.contextmanager
def _one_line_errors() -> Iterator[None]:
    from ollama_fix.cli.terminal import printable
    from ollama_fix.core import OllamaFixError

    try:
        yield
    except (OllamaFixError, ImportError) as error:
        typer.echo(f"Error: {printable(str(error))}", err=True)
        raise typer.Exit(2) from None


def _settings(drop_oldest: bool, **given: Any) -> Any:
    from ollama_fix.core import Settings

    return Settings(on_overflow="drop_oldest" if drop_oldest else "error", **given)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        typer.echo(f"ollama-fix {metadata.version('ollama-fix')}")
        raise typer.Exit


Version = Annotated[
    bool,
    typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version."),
]


@app.callback()
def _options(version: Version = False) -> None:
    pass


@app.command()
def demo(
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Run a live agent on this model.")
    ] = None,
    host: Host = None,
    framework: Annotated[
        Framework | None,
        typer.Option(help="The classes to compare. The default is the first installed."),
    ] = None,
) -> None:
    """Compare a stock class with its drop-in on recordings, or run a live agent."""
    if host and not model:
        raise typer.BadParameter("it needs --model: recordings use no server.", param_hint="--host")
    with _one_line_errors():
        if model:
            from ollama_fix.cli.demo.live import run_agent

            raise typer.Exit(0 if run_agent(model, host) else 1)
        from ollama_fix.cli.demo.comparison import compare

        compare(framework)


@app.command()
def doctor(
    model: Annotated[
        str | None, typer.Argument(help="The model to test. Without one, list them all.")
    ] = None,
    host: Host = None,
    request: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            metavar="FILE",
            help="Diagnose this request, in Ollama's or OpenAI's JSON. No tool is run.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    evidence: Annotated[bool, typer.Option("--evidence", help="Show the raw replies.")] = False,
    version: Version = False,
) -> None:
    """Say which step of a tool call fails, and whether ollama-fix repairs it.

    Exits with 0 if a call works through ollama-fix, 1 if not, and 2 if it could not be tested.
    """
    with _one_line_errors():
        from ollama_fix.cli.doctor.run import diagnose

        works = diagnose(model, host, request, as_json=as_json, evidence=evidence)
    raise typer.Exit(0 if works else 1)


@app.command()
def serve(
    upstream: Host = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 11435,
    api_key: Annotated[
        str | None,
        typer.Option(
            envvar="OLLAMA_FIX_API_KEY", help="The key that clients send. Required beyond loopback."
        ),
    ] = None,
    min_ctx: MinCtx = None,
    max_ctx: MaxCtx = None,
    drop_oldest: DropOldest = False,
    strict: Strict = False,
    tap: Tap = True,
    ask_again: AskAgain = True,
    thinking_budget: ThinkingBudget = None,
    model: SpareModel = None,
) -> None:
    """Run a proxy that gives the same fixes to any client."""
    with _one_line_errors():
        from ollama_fix.cli.serve import run

        settings = _settings(
            drop_oldest,
            min_ctx=min_ctx,
            max_ctx=max_ctx,
            strict=strict,
            tap=tap,
            ask_again=ask_again,
            thinking_budget=thinking_budget,
        )
        run(upstream, host, port, api_key, settings, model)


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], typer.Argument(help="The command and its arguments, after --.")],
    apis: Annotated[
        list[Api] | None,
        typer.Option(
            "--as", case_sensitive=False, help="Also point this SDK at Ollama, with a dummy key."
        ),
    ] = None,
    upstream: Host = None,
    min_ctx: MinCtx = None,
    max_ctx: MaxCtx = None,
    drop_oldest: DropOldest = False,
    strict: Strict = False,
    tap: Tap = True,
    ask_again: AskAgain = True,
    thinking_budget: ThinkingBudget = None,
    model: SpareModel = None,
) -> None:
    """Run a command with the fixes, and no change to its code."""
    with _one_line_errors():
        from ollama_fix.cli.run import run

        settings = _settings(
            drop_oldest,
            min_ctx=min_ctx,
            max_ctx=max_ctx,
            strict=strict,
            tap=tap,
            ask_again=ask_again,
            thinking_budget=thinking_budget,
        )
        status = run(command, upstream, apis or (), settings, model)
    raise typer.Exit(status)
