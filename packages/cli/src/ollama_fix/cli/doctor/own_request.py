"""Diagnose a request that the user saved to a file. No tool is run."""

import json
from dataclasses import replace
from pathlib import Path

from ollama_fix.cli.doctor.behaviour import evidence_of, judge_call
from ollama_fix.cli.doctor.patient import Patient
from ollama_fix.cli.doctor.raw import Outcome
from ollama_fix.cli.doctor.result import Check, Repair
from ollama_fix.core import InvalidRequestError, Reply, parse_reply
from ollama_fix.core.jsonio import Json, encode
from ollama_fix.core.keywords import OPTION_NAMES
from ollama_fix.core.request import Task
from ollama_fix.openai_compat.chat import ChatRoute
from ollama_fix.openai_compat.responses import ResponsesRoute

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
    calls = [call for message in body["messages"] for call in message.get("tool_calls") or ()]
    return not body.keys() & _NATIVE_KEYS and (
        bool(body.keys() & _OPENAI_KEYS)
        or any(isinstance(message.get("content"), list) for message in body["messages"])
        or any(isinstance(call.get("function", {}).get("arguments"), str) for call in calls)
    )


def check_request(patient: Patient, body: Json) -> list[Check]:
    """The first check says whether the request works."""
    body = body | {"model": patient.model}
    kind = ChatRoute if body.get("messages") else ResponsesRoute
    request = replace(kind.read(encode(body)).request, keep_alive=None)
    task = Task(request)
    if kind is ResponsesRoute:  # Ollama turns it into this
        tools = [{"type": "function", "function": tool} for tool in request.tools or ()]
        body = {"messages": task.messages, "tools": tools, "options": task.options}
    if _is_openai(body):
        raw = patient.raw(body | {"stream": False}, "/v1/chat/completions")
    else:
        tap = {"logprobs": True} if patient.backend.has_tap else {}
        raw = patient.raw(body | tap | {"keep_alive": None})
    window, fixed = patient.window(), patient.fixed(request)
    if task.toolbox:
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
