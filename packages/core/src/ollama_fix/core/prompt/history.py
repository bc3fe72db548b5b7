"""Rewrite a history where the model's template would drop or refuse part of it.

Each message is rewritten the same way on every turn, so the server's prompt cache holds.
"""

from collections.abc import Iterable

from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.probes import Aspect
from ollama_fix.core.server.template import Template
from ollama_fix.core.text.forms import OUR_TAG, Form, JsonForm
from ollama_fix.core.tools.display import in_prompt
from ollama_fix.core.tools.toolbox import Toolbox
from ollama_fix.core.types.errors import InvalidRequestError
from ollama_fix.core.types.messages import Message

_TOOLS_GUIDE = """You have access to the following tools:
<tools>{tools}</tools>

To use a tool, write one JSON object for each call, between tags:
<tool_call>
{{"name": <tool name>, "arguments": <JSON object>}}
</tool_call>"""
_OWN_FORM_GUIDE = """You have access to the following tools:
{tools}

To use a tool, reply with only its call, in this form:
{call}
When you need no tool, or have the results that you need, answer in words."""
_WORTH_KEEPING = 2000  # characters of tools, which would be read again for each question
_UNSEEN = "[An image was here, but you cannot see images.]"


def aspects_in(messages: list[Message], *, tools: bool) -> list[Aspect]:
    """What a template has to show for this history to come through whole."""
    roles = [message["role"] for message in messages]
    calls = "tool" in roles or any("tool_calls" in message for message in messages)
    start = next((i for i, role in enumerate(roles) if role != "system"), len(roles))
    needs: dict[Aspect, bool] = {
        "tools": tools or calls,
        "calls": tools or calls,
        "late system": "system" in roles[start:],
    }
    return [aspect for aspect, needed in needs.items() if needed]


def moves_tools(messages: list[Message], template: Template, toolbox: Toolbox) -> bool:
    """Whether tools that the template shows only in a last question need a place of their own.

    A first question keeps the prompt that the model was tuned on.
    """
    if not toolbox or template.keeps_tools or not template.shows_tools:
        return False
    roles = [message["role"] for message in messages]
    costly = "assistant" in roles and len(in_prompt(toolbox)) >= _WORTH_KEEPING
    return costly or "tool" in roles


def with_tools_first(
    messages: list[Message], toolbox: Toolbox, info: ModelInfo, template: Template
) -> list[Message]:
    """The tools in the system message, with calls in the form that the model knows."""
    call = template.form("tool_name", {"parameter_name": "value"})
    return _with_guide(messages, _OWN_FORM_GUIDE.format(tools=_as_text(toolbox), call=call), info)


def _with_guide(messages: list[Message], guide: str, info: ModelInfo) -> list[Message]:
    has_own = messages[0]["role"] == "system"
    own = messages[0]["content"] if has_own else info.system
    return [{"role": "system", "content": f"{own}\n\n{guide}".strip()}, *messages[has_own:]]


def _as_text(toolbox: Toolbox) -> str:
    return OUR_TAG.sub(r"\\u003c", in_prompt(toolbox))


def without_images(messages: list[Message], model: str) -> list[Message]:
    """For a model that cannot see. The server would drop the images, and the model would guess."""
    question = max((i for i, m in enumerate(messages) if m["role"] == "user"), default=0)
    # Clients whose tool results cannot hold an image send it in a user message right after.
    is_result = question > 0 and messages[question - 1]["role"] == "tool"
    if messages[question]["role"] == "user" and "images" in messages[question] and not is_result:
        raise InvalidRequestError(
            f"The question has an image or a recording, and the model {model!r} takes only text. "
            "Use a model that `ollama show` lists with vision, or leave it out."
        )
    return [_with_note(message) if "images" in message else message for message in messages]


def _with_note(message: Message) -> Message:
    message = message.copy()
    notes = [_UNSEEN] * len(message.pop("images"))
    return message | {"content": "\n".join(filter(None, [message["content"], *notes]))}


def fit_history(
    messages: list[Message],
    info: ModelInfo,
    template: Template,
    described: Toolbox | None,
    *,
    thinks: bool,
) -> list[Message]:
    """`described` are tools that go into the prompt as text, with all past calls and results."""
    form = JsonForm() if described else info.parser.form or template.form
    # Where calls are messages of their own, as in harmony, one cannot stand inside a text.
    may_inline = bool(described) or not info.parser.answer
    calls_as_text = may_inline and (bool(described) or not template.shows_calls)
    # Some templates show a result only beside the call that it answers.
    results_as_text = bool(described) or not template.shows_results
    calls_as_text |= may_inline and results_as_text
    # A model that opens every turn with thinking does not know a bare call for its own, and makes
    # it again. The template writes the block itself if the system message turns thinking off.
    turned_off = messages[0]["role"] == "system" and "/no_think" in messages[0]["content"]
    opening = template.empty_thinking if thinks and not turned_off else ""
    fitted: list[Message] = []
    made_user = False
    # A renderer keeps an assistant's turns apart, and so loses no call.
    for message in _join_turns(messages, ("system",) if info.renderer else ("system", "assistant")):
        role = message["role"]
        if role == "system" and fitted and not template.shows_late_system:
            message = _as_user(message, f"System message: {message['content']}")
        elif role == "tool" and results_as_text:
            text = OUR_TAG.sub("&lt;", message["content"])
            name = f"Result of {message['tool_name']}:\n" if "tool_name" in message else ""
            message = _as_user(message, f"{name}<tool_response>{text}</tool_response>")
        elif "tool_calls" in message:
            loses_one = message["content"] and template.text_or_calls
            if calls_as_text or (may_inline and loses_one):
                message = _with_calls_as_text(message, form, opening)
        made_user |= message["role"] != role
        fitted.append(message)
    if described:
        fitted = _with_guide(fitted, _TOOLS_GUIDE.format(tools=_as_text(described)), info)
    loses_system = not template.keeps_system and any(m["role"] == "tool" for m in fitted)
    if loses_system and info.system:
        fitted = _with_guide(fitted, "", info)
    if fitted[0]["role"] == "system" and (loses_system or not template.shows_system):
        fitted[0], made_user = _as_user(fitted[0], fitted[0]["content"]), True
    first = int(fitted[0]["role"] == "system")
    if template.needs_turns and [m["role"] for m in fitted[first : first + 1]] != ["user"]:
        fitted.insert(first, {"role": "user", "content": ""})
    # Of two user messages in a row, some templates keep only the last, and others refuse both.
    return _join_turns(fitted, ("user",)) if made_user or template.needs_turns else fitted


def _as_user(message: Message, content: str) -> Message:
    asked: Message = {"role": "user", "content": content}
    return asked | {"images": message["images"]} if "images" in message else asked


def _with_calls_as_text(message: Message, form: Form, opening: str) -> Message:
    message = message.copy()
    functions = [call["function"] for call in message.pop("tool_calls")]
    calls = "\n".join(form(function["name"], function["arguments"]) for function in functions)
    if isinstance(form, JsonForm) and form.marker.endswith("["):  # they share one list
        calls = calls.replace(f"]\n{form.marker}", ", ")
    text = "\n".join(filter(None, [message["content"], calls]))
    has_own = text.lstrip().startswith(opening.partition(">")[0])
    return message | {"content": text if has_own else opening + text}


def _join_turns(messages: list[Message], roles: tuple[str, ...]) -> list[Message]:
    """Join neighbours as the server would, but without losing the later one's calls."""
    runs: list[list[Message]] = []
    for message in messages:
        if runs and message["role"] == runs[-1][0]["role"] and message["role"] in roles:
            runs[-1].append(message)
        else:
            runs.append([message])
    return [run[0] if len(run) == 1 else _joined(run) for run in runs]


def _joined(run: list[Message]) -> Message:
    def text(parts: Iterable[str | None]) -> str:
        return "\n\n".join(filter(None, parts))

    joined: Message = {"role": run[0]["role"], "content": text(m["content"] for m in run)}
    if thinking := text(message.get("thinking") for message in run):
        joined["thinking"] = thinking
    if images := [image for message in run for image in message.get("images", ())]:
        joined["images"] = images
    if calls := [call for message in run for call in message.get("tool_calls", ())]:
        joined["tool_calls"] = calls
    return joined
