"""Diagnose a request that the user saved to a file. No tool is run."""

import json
from dataclasses import replace
from pathlib import Path

from ollama_fix.cli.doctor.behaviour import evidence_of, judge_call
from ollama_fix.cli.doctor.raw import Outcome
from ollama_fix.cli.doctor.result import Check, Repair
from ollama_fix.cli.doctor.subject import Subject
from ollama_fix.core import OPTION_NAMES, ChatRequest, InvalidRequestError, Json, Reply, parse_reply
from ollama_fix.gateway import Gateway, TextRoute, route_for

_OPENAI_KEYS = {*OPTION_NAMES, "tool_choice", "response_format", "reasoning_effort"}
_NATIVE_KEYS = {"options", "format", "think", "keep_alive"}


def read_request(path: Path) -> Json:
    try:
        body = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidRequestError(
            f"{path} is not JSON ({error}). Save the request's body."
        ) from None
    if not (isinstance(body, dict) and (body.get("messages") or body.get("input"))):
        raise InvalidRequestError(f"{path} has no `messages`. Save the body of a chat request.")
    return body


def _is_openai(body: Json) -> bool:
    if not all(isinstance(message, dict) for message in body["messages"]):
        return False  # the route then says what is wrong
    calls = [call for message in body["messages"] for call in message.get("tool_calls") or ()]
    return not body.keys() & _NATIVE_KEYS and (
        bool(body.keys() & _OPENAI_KEYS)
        or any(isinstance(message.get("content"), list) for message in body["messages"])
        or any(isinstance(call.get("function", {}).get("arguments"), str) for call in calls)
    )


def check_request(subject: Subject, body: Json) -> list[Check]:
    """The first check says whether the request works."""
    body = body | {"model": subject.model}
    path = "/v1/responses"
    if body.get("messages"):
        path = "/v1/chat/completions" if _is_openai(body) else "/api/chat"
    route = (route_for("POST", path) or TextRoute).read(body, Gateway(subject.server))
    if route.obstacle:
        raise route.obstacle
    assert isinstance(route, TextRoute) and isinstance(route.request, ChatRequest)
    request = replace(route.request, keep_alive=None)
    if path == "/api/chat":
        raw = subject.raw_with_tokens(body | {"keep_alive": None})
    else:
        raw = subject.raw(body | {"stream": False}, path)
    window, fixed = subject.window(), subject.fixed(request)
    if request.tools and request.tool_choice != "none":
        verdict = judge_call("Your request", request, raw, fixed)
        if verdict.server == Outcome.FALSE_CALL:  # here, withdrawing it is the whole repair
            verdict = replace(verdict, ollama_fix=Repair.REPAIRED, advice="The call is withdrawn.")
    else:
        leaks = bool(parse_reply(raw.content).thinking)
        did = "refused" if raw.error else "thinking in the answer" if leaks else "answered"
        repair = Repair.of(raw_ok=did == "answered", fixed_ok=isinstance(fixed, Reply))
        advice = "" if isinstance(fixed, Reply) else str(fixed)
        verdict = Check("Your request", did, repair, advice, evidence_of(raw, fixed))
    if not (window and isinstance(fixed, Reply)):
        return [verdict]
    cut = fixed.input_tokens > window
    did = f"{fixed.input_tokens:,} tokens {'cut to' if cut else 'in'} a window of {window:,}"
    return [verdict, Check("Your prompt", did, Repair.of(raw_ok=not cut, fixed_ok=True))]
