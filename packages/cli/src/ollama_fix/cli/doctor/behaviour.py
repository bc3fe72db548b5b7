"""Checks that make the model generate: calls, `format` with tools, and thinking."""

from ollama_fix.cli.demo.scenes import WEATHER, function
from ollama_fix.cli.doctor.raw import Outcome, RawReply
from ollama_fix.cli.doctor.result import Check, Repair
from ollama_fix.cli.doctor.subject import Subject
from ollama_fix.core import ChatRequest, Json, Kind, OllamaFixError, Reply, parse_reply

QUESTION = [{"role": "user", "content": "What is the weather in Paris right now?"}]
ONE_TOOL = [WEATHER]
_OTHERS = [
    function(name, f"{name.replace('_', ' ').capitalize()}.", parameter)
    for name, parameter in {
        "search_web": "query",
        "read_file": "path",
        "list_folder": "path",
        "get_stock_price": "symbol",
        "translate_text": "text",
        "find_recipe": "dish",
        "define_word": "word",
        "get_time": "timezone",
        "find_contact": "person",
        "track_parcel": "number",
        "play_song": "title",
    }.items()
]
DOZEN_TOOLS = [*_OTHERS[:6], WEATHER, *_OTHERS[6:]]
ANSWER_FORMAT = {
    "type": "object",
    "properties": {"summary": {"type": "string"}},
    "required": ["summary"],
}

_NOT_RECOGNISED = "The model writes the call, but Ollama does not recognise it."
_STEP = {
    Outcome.AS_TEXT: _NOT_RECOGNISED,
    Outcome.SWALLOWED: "The model writes something, but Ollama drops it.",
    Outcome.PARSER_ERROR: "The model writes a call, but Ollama's parser fails on it.",
    Outcome.FALSE_CALL: "Ollama makes a call out of text that is not one.",
}


def _options(subject: Subject) -> Json:
    return {"temperature": 0, "num_predict": 2048 if subject.info.thinking else 256}


def check_call(
    subject: Subject, name: str, tools: list[Json], *, stream: bool, schema: Json | None = None
) -> Check:
    body = {"messages": QUESTION, "tools": tools, "format": schema, "stream": stream}
    raw = subject.raw_with_tokens(body | {"options": subject.with_window(_options(subject))})
    request = ChatRequest(
        subject.model, QUESTION, tools=tools, format=schema, options=_options(subject)
    )
    return judge_call(name, request, raw, subject.fixed(request, stream=stream))


def judge_call(
    name: str, request: ChatRequest, raw: RawReply, fixed: Reply | OllamaFixError
) -> Check:
    kinds = fixed.report.kinds if isinstance(fixed, Reply) else set()
    called = isinstance(fixed, Reply) and bool(fixed.tool_calls)
    outcome = raw.outcome(request.tools, withdrawn=Kind.CALL_WITHDRAWN in kinds and not called)
    works = called and Kind.CALL_INVALID not in kinds
    advice = _STEP.get(outcome, "")
    if outcome is Outcome.REFUSED and raw.error:
        advice = f"Ollama says: {raw.error.summary}."
    elif outcome is Outcome.NO_ATTEMPT and works and request.format:
        advice = "`format` keeps the model from writing a call."
    if not works:
        advice = f"{advice} {_cure(outcome, raw, fixed)}".lstrip()
    repair = Repair.of(raw_ok=outcome is Outcome.STRUCTURED, fixed_ok=works)
    return Check(name, outcome, repair, advice, evidence_of(raw, fixed))


def _cure(outcome: Outcome, raw: RawReply, fixed: Reply | OllamaFixError) -> str:
    if isinstance(fixed, OllamaFixError):
        return str(fixed)
    if reasons := [f.details["reason"] for f in fixed.report.findings if "reason" in f.details]:
        return f"The model's call is wrong: {reasons[0].rstrip('.')}. Try a stronger model."
    if raw.cut or fixed.finish_reason == "length":
        return "The model ran out of tokens first. Turn thinking off, or raise num_predict."
    withdrawn = "ollama-fix withdraws it. " if outcome is Outcome.FALSE_CALL else ""
    return (
        f"{withdrawn}The model writes no call. Use a model trained for tools, offer fewer of "
        'them, or pass tool_choice="required".'
    )


def evidence_of(raw: RawReply, fixed: Reply | OllamaFixError) -> Json:
    if isinstance(fixed, OllamaFixError):
        return {"server": raw.evidence(), "ollama_fix": {"error": str(fixed)}}
    return {"server": raw.evidence(), "ollama_fix": fixed.to_message() | fixed.report.to_dict()}


def check_thinking(subject: Subject, *, on: bool) -> Check:
    messages = [{"role": "user", "content": "What is 7 times 12? Answer briefly."}]
    options = _options(subject)
    body = {"messages": messages, "think": on, "stream": False}
    raw = subject.raw(body | {"options": subject.with_window(options)})
    fixed = subject.fixed(ChatRequest(subject.model, messages, think=on, options=options))
    leaks = bool(parse_reply(raw.content).thinking)
    did = "thinking in the answer" if leaks else "thinking apart" if raw.thinking else "no thinking"
    advice = ""
    if isinstance(fixed, OllamaFixError):
        advice = str(fixed)
    elif on and not fixed.thinking:
        advice = "This model does not think. You get its answer."
    elif fixed.thinking and not on:
        advice = "This model thinks even when told not to. That stays out of the answer."
    repair = Repair.of(raw_ok=not (leaks or raw.error), fixed_ok=isinstance(fixed, Reply))
    name, did = f"Thinking {'on' if on else 'off'}", "refused" if raw.error else did
    return Check(name, did, repair, advice, evidence_of(raw, fixed))
