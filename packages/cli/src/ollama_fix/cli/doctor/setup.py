"""Checks of the server, the model's details and its template. None of them generates."""

from ollama_fix.cli.doctor.result import Check, Repair
from ollama_fix.cli.doctor.subject import FATAL, Subject
from ollama_fix.core import ChatRequest, Json, ModelInfo, OllamaFixError, ServerError

# Each part carries a word that can be looked for in the rendered prompt.
_NESTED = {"type": "object", "properties": {"marked_depth": {"type": "integer", "maximum": 7351}}}
_SCHEMA = {"type": "object", "properties": {"place": _NESTED, "note": {"type": "string"}}}
_FUNCTION = {"name": "survey", "description": "marked_purpose", "parameters": _SCHEMA}
_TOOLS = [{"type": "function", "function": _FUNCTION}]
_CALL = {
    "id": "doctor001",
    "function": {"name": "survey", "arguments": {"note": "marked_argument"}},
}
_HISTORY: list[Json] = [
    {"role": "user", "content": "Survey the bay."},
    {"role": "assistant", "content": "marked_preamble", "tool_calls": [_CALL]},
    {
        "role": "tool",
        "content": "marked_result",
        "tool_name": "survey",
        "tool_call_id": "doctor001",
    },
]
_MARKS = {
    "tools": ("marked_purpose",),
    "nested schemas": ("marked_depth", "7351"),
    "past calls": ("marked_argument", "marked_preamble"),
    "results": ("marked_result",),
}


def check_server(subject: Subject) -> Check:
    answer = subject.get("/api/version")
    if "version" not in answer and "models" not in subject.get("/api/tags"):
        raise ServerError(
            f"What answers at {subject.server.host} is not Ollama, or refuses us. Check --host, "
            "and the key if it needs one."
        )
    faults = f"Known of this version: it {'; '.join(ModelInfo.of_server(answer).known_faults())}."
    return Check(
        "Server", f"Ollama {answer.get('version', '(hidden)')}", advice=faults, evidence=answer
    )


def check_capabilities(name: str, info: ModelInfo) -> Check:
    if not info.known:
        return Check(name, "details hidden", advice="The host does not answer /api/show.")
    facts = [
        what
        for what in ("embedding", "tools", "thinking", "vision", "cloud")
        if getattr(info, what)
    ]
    facts = facts or ["no tool support"]
    facts += [f"{info.parser_name} parser"] * bool(info.parser_name)
    facts += [f"up to {info.max_window or 0:,} tokens"] * bool(info.max_window)
    advice = ""
    if not (info.tools or info.embedding):
        advice = "Ollama refuses tools for this model, so ollama-fix puts them in the prompt."
    elif info.prints_structs:
        advice = "The template prints tools as Go structs, so ollama-fix adds them as JSON."
    return Check(name, ", ".join(facts), advice=advice, evidence={"template": info.template_source})


def check_template(subject: Subject) -> list[Check]:
    if not subject.info.renders_on_request:
        advice = "This server cannot show the prompt that it renders."
        return [Check(f"Template: {what}", "unknown", advice=advice) for what in _MARKS]
    options = subject.with_window({})
    tools = {"tools": _TOOLS} if subject.info.tools else {}
    raw = subject.render({"messages": _HISTORY, "options": options, **tools})
    fixed, failure = "", "Use the model's official template."
    try:
        fixed = subject.client.render(
            ChatRequest(subject.model, _HISTORY, tools=_TOOLS, options=options)
        )
    except FATAL:
        raise
    except OllamaFixError as error:
        failure = str(error)
    checks = []
    for what, marks in _MARKS.items():
        shown = [mark in raw for mark in marks]
        did = "shown" if all(shown) else "partly dropped" if any(shown) else "dropped"
        if what == "tools" and "<nil>" in raw:
            did = "shown as Go structs"
        works = all(mark in fixed for mark in marks)
        repair = Repair.of(raw_ok=did == "shown", fixed_ok=works)
        evidence = {"server": raw, "ollama_fix": fixed} if what == "tools" else None
        checks.append(Check(f"Template: {what}", did, repair, "" if works else failure, evidence))
    return checks
