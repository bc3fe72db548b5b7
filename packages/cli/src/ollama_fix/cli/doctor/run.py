"""Run the checks in order, and print the diagnosis."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from ollama_fix.cli import terminal
from ollama_fix.cli.doctor import behaviour, limits, own_request, prefix, setup
from ollama_fix.cli.doctor.result import Check, Repair
from ollama_fix.cli.doctor.subject import Subject
from ollama_fix.core import InvalidRequestError

Steps = dict[str, Callable[[], Check | list[Check]]]
_DECISIVE = ("One tool, whole", "One tool, streamed", "Your request", limits.EMBEDDING_LIMIT)


def diagnose(
    model: str | None, host: str | None, request: Path | None, *, as_json: bool, evidence: bool
) -> bool:
    """Whether a call works through ollama-fix."""
    logging.getLogger("ollama_fix").setLevel(logging.ERROR)  # the table says it all
    body = own_request.read_request(request) if request else None
    model = model or (body or {}).get("model")
    if body and not isinstance(model, str):
        raise InvalidRequestError("The request names no model. Give one: ollama-fix doctor MODEL")
    subject = Subject(host)
    with subject.client:
        checks = [setup.check_server(subject)]
        if model:
            subject.choose(model)
            checks.append(setup.check_capabilities("Model", subject.info))
        if body:
            steps: Steps = {"your request": partial(own_request.check_request, subject, body)}
        else:
            steps = _model_steps(subject) if model else _listing_steps(subject)
        progress = terminal.console(stderr=True)
        for number, (name, step) in enumerate(steps.items(), start=1):
            progress.print(terminal.printable(f"[{number}/{len(steps)}] {name}"), style="dim")
            result = step()
            checks += result if isinstance(result, list) else [result]
    works = not any(c.name in _DECISIVE and c.ollama_fix is Repair.NOT_REPAIRED for c in checks)
    if as_json:
        rows = [asdict(check) | ({} if evidence else {"evidence": None}) for check in checks]
        print(json.dumps({"model": model, "works": works, "checks": rows}, indent=2))
    else:
        _print(checks, model, works=works, evidence=evidence)
    return works


def _model_steps(subject: Subject) -> Steps:
    if subject.info.embedding:
        return {limits.EMBEDDING_LIMIT: partial(limits.check_embedding_limit, subject)}
    steps: Steps = {"Template (this loads the model)": partial(setup.check_template, subject)}
    steps[prefix.NAME] = partial(prefix.check_prefix, subject)
    for count, tools in ("One tool", behaviour.ONE_TOOL), ("A dozen tools", behaviour.DOZEN_TOOLS):
        for manner, stream in ("whole", False), ("streamed", True):
            name = f"{count}, {manner}"
            steps[name] = partial(behaviour.check_call, subject, name, tools, stream=stream)
    name, tools, schema = "Format with tools", behaviour.ONE_TOOL, behaviour.ANSWER_FORMAT
    return steps | {
        name: partial(behaviour.check_call, subject, name, tools, stream=False, schema=schema),
        "Thinking on": partial(behaviour.check_thinking, subject, on=True),
        "Thinking off": partial(behaviour.check_thinking, subject, on=False),
        "Window (this reads a long prompt)": partial(limits.check_window, subject),
    }


def _listing_steps(subject: Subject) -> Steps:
    def describe(name: str) -> Check:
        return setup.check_capabilities(name, subject.client.describe(name))

    names = [model["name"] for model in subject.get("/api/tags").get("models") or ()]
    return {name: partial(describe, name) for name in names}


def _print(checks: list[Check], model: str | None, *, works: bool, evidence: bool) -> None:
    out = terminal.console()
    rows = [(check.name, check.server, check.ollama_fix, check.advice) for check in checks]
    out.print(terminal.table(("Check", "Ollama alone", "ollama-fix", "Notes"), rows))
    for check in checks if evidence else ():
        if check.evidence:
            text = json.dumps(check.evidence, indent=2, ensure_ascii=False)
            out.print(terminal.printable(f"{check.name}:\n{text}\n"), soft_wrap=True)
    if not model:
        out.print("No model was loaded. To test calls, run: ollama-fix doctor MODEL")
    elif checks[-1].name == limits.EMBEDDING_LIMIT:
        out.print("This is an embedding model, so no chat was tested.")
    elif works:
        out.print(
            "This works through ollama-fix. If your agent still runs nothing, the fault is in"
        )
        out.print("the last step: the client must run the call and send back its result.")
    else:
        out.print("This does not work, even through ollama-fix. The notes above say what to do.")
