"""Checks of the server, the model's details and its template. None of them generates."""

from ollama_fix.cli.doctor.patient import Patient
from ollama_fix.cli.doctor.result import Check, Repair
from ollama_fix.core import ChatRequest, ServerError, Settings
from ollama_fix.core.jsonio import Json, decode_object
from ollama_fix.core.prompt.body import Plan, Prompt
from ollama_fix.core.request import Task
from ollama_fix.core.server.backend import Backend, read_version
from ollama_fix.core.server.wire import ask

# Each part carries a word that can be looked for in the rendered prompt.
_NESTED = {"type": "object", "properties": {"marked_depth": {"type": "integer", "maximum": 7351}}}
_SCHEMA = {"type": "object", "properties": {"place": _NESTED, "note": {"type": "string"}}}
_FUNCTION = {"name": "survey", "description": "marked_purpose", "parameters": _SCHEMA}
_TOOLS = [{"type": "function", "function": _FUNCTION}]
_CALL = {"id": "c1", "function": {"name": "survey", "arguments": {"note": "marked_argument"}}}
_HISTORY: list[Json] = [
    {"role": "user", "content": "Survey the bay."},
    {"role": "assistant", "content": "marked_preamble", "tool_calls": [_CALL]},
    {"role": "tool", "content": "marked_result", "tool_name": "survey", "tool_call_id": "c1"},
]
_MARKS = {
    "tools": ("marked_purpose",),
    "nested schemas": ("marked_depth", "7351"),
    "past calls": ("marked_argument", "marked_preamble"),
    "results": ("marked_result",),
}


def check_server(patient: Patient) -> Check:
    answer = patient.get("/api/version")
    if "version" not in answer and "models" not in patient.get("/api/tags"):
        raise ServerError(
            f"What answers at {patient.server.host} is not Ollama, or refuses us. Check --host, "
            "and the key if it needs one."
        )
    backend = Backend(read_version(answer))
    faults = f"This version {'; '.join(backend.known_faults())}."
    if not backend.has_tap:
        faults += " Upgrade Ollama: ollama-fix can repair only part of that here."
    repair = Repair.REPAIRED if backend.has_tap else Repair.NOT_APPLICABLE
    return Check("Server", f"Ollama {answer.get('version', '(hidden)')}", repair, faults, answer)


def check_capabilities(name: str, backend: Backend) -> Check:
    if not backend.known:
        return Check(name, "details hidden", advice="The host does not answer /api/show.")
    facts = [what for what in ("tools", "thinking", "vision", "cloud") if getattr(backend, what)]
    facts = facts or ["no tool support"]
    facts += [f"{backend.parser} parser"] * bool(backend.parser)
    facts += [f"up to {backend.max_window or 0:,} tokens"] * bool(backend.max_window)
    advice = ""
    if not backend.tools:
        advice = "Ollama refuses tools for this model, so ollama-fix puts them in the prompt."
    elif backend.prints_structs:
        advice = "The template prints tools as Go structs, so ollama-fix adds them as JSON."
    repair = Repair.REPAIRED if advice else Repair.NOT_NEEDED
    return Check(name, ", ".join(facts), repair, advice, {"template": backend.template_source})


def check_window(patient: Patient) -> Check:
    if patient.backend.cloud:
        return Check("Window", "set by the cloud")
    if not patient.window():
        patient.raw({"messages": []})
    window, largest = patient.window(), patient.backend.max_window
    said = f"{window:,}" if window else "unreported,"
    said += f" of {largest:,} tokens" if largest else " tokens"
    if window and largest and window >= largest:
        return Check("Window", said, Repair.NOT_NEEDED)
    return Check("Window", said, Repair.REPAIRED, "Ollama silently cuts longer chats.")


def check_template(patient: Patient) -> list[Check]:
    backend = patient.backend
    if not backend.renders_on_request:
        return _read_template(backend)
    options = patient.with_window({})
    task = Task(ChatRequest(patient.model, _HISTORY, tools=_TOOLS, options=options))
    ours = Prompt(task, backend, Settings(), Plan(task.messages)).body(None, stream=False)
    plain = {"model": patient.model, "messages": _HISTORY, "options": options, "stream": False}
    raw = _render(patient, plain | ({"tools": _TOOLS} if backend.tools else {}))
    fixed = _render(patient, decode_object(ours) or {})
    checks = []
    for what, marks in _MARKS.items():
        shown = [mark in raw for mark in marks]
        did = "shown" if all(shown) else "partly dropped" if any(shown) else "dropped"
        if what == "tools" and "<nil>" in raw:
            did = "shown as Go structs"
        works = all(mark in fixed for mark in marks)
        advice = "" if works else "Use the model's official template."
        repair = Repair.of(raw_ok=did == "shown", fixed_ok=works)
        evidence = {"server": raw, "ollama_fix": fixed} if what == "tools" else None
        checks.append(Check(f"Template: {what}", did, repair, advice, evidence))
    return checks


def _render(patient: Patient, body: Json) -> str:
    answer = patient.run(ask("/api/chat", body | {"_debug_render_only": True})) or {}
    return str(answer.get("_debug_info", {}).get("rendered_template", ""))


def _read_template(backend: Backend) -> list[Check]:
    """This server cannot show a prompt, so judge by the template's text."""
    template = backend.template
    nested = backend.tools and "properties" in backend.schema_features
    shown = (backend.tools, nested, template.shows_calls, template.shows_results)
    return [
        Check(
            f"Template: {what}",
            "shown" if ok else "dropped",
            Repair.of(raw_ok=ok, fixed_ok=True),
            "Read from the template, not rendered.",
        )
        for what, ok in zip(_MARKS, shown, strict=True)
    ]
