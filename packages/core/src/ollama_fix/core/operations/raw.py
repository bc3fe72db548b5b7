"""Generate past the server's parsers: have it render the prompt, then complete that as raw text."""

from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.readers import can_read
from ollama_fix.core.server import parsers
from ollama_fix.core.server.failures import Cause, RefusalError
from ollama_fix.core.server.orders import Conversation, call
from ollama_fix.core.text.grammar import grammar

# Bytes a second. A render has no counts, and not all of its time is a load.
_SLOWEST_TOKENIZER = 100_000


def render(
    access: ModelAccess, task: TextTask, prompt: Prompt, **changes: object
) -> Conversation[str]:
    """The text that the model would be given. This loads the model."""
    sizer, clock = access.sizer, access.store.clock
    # A gateway that drops the unknown field gets a real reply, so keep that short.
    options = sizer.options | {"num_predict": 1}
    unused = dict.fromkeys(("format", "logprobs", "top_logprobs"))
    # The request that follows must find the model still loaded.
    unused |= {"keep_alive": None} if task.unloads else {}
    body = prompt.body(options, **unused | changes, stream=False, _debug_render_only=True)
    for _ in range(2):  # one odd answer does not show that the host cannot render
        started = clock()
        answer = yield from call(prompt.path, body, task.conversation)
        sizer.note_load(clock() - started - len(body) / _SLOWEST_TOKENIZER)
        text = (answer.get("_debug_info") or {}).get("rendered_template")
        if isinstance(text, str):
            return text
    raise RefusalError(502, "the prompt was not rendered", Cause.NO_RENDER)


def can_go_raw(
    access: ModelAccess, task: TextTask, prompt: Prompt, *, past_thinking: bool = False
) -> Conversation[bool]:
    """Whether raw text would show all that the server's parser sees, or all after the thinking."""
    info, template, parser = access.info, access.probed.template, access.info.parser
    has_images = any("images" in message for message in prompt.messages)
    if has_images or not (access.settings.tap and info.generates_raw):
        return False
    if parser is parsers.GENERIC and not can_read(template, info):
        return False
    if parser.form and past_thinking:  # we write the markers that lead to the answer ourselves
        markup = parser.form("tool", {"key": "text"}) * bool(prompt.toolbox)
    elif parser.form:
        markup = parser.form("tool", {"key": "text"}) + parser.answer
        markup += "".join(parser.thinking) * info.thinking
    elif parser is parsers.GENERIC:
        markup = template.form.marker.removesuffix("[") * bool(prompt.tools)
    else:
        markup = info.template_source * bool(prompt.toolbox or info.thinking)
    erased = yield from access.probed.erased_in(markup, access.variant, info)
    if parser is parsers.NATIVE:  # its source also holds the tokens that only frame a turn
        erased = [t for t in erased if t == markup or grammar().marker.match(t, partial=True)]
    return not erased


def erases_marker(access: ModelAccess, task: TextTask, prompt: Prompt) -> Conversation[bool]:
    """Whether calls arrive as text without their marker, as Granite 3.3's do on the native path.

    llama-server learns a model's markers from how its template prints a call.
    """
    info, template = access.info, access.probed.template
    if info.parser is not parsers.NATIVE or not prompt.tools or template.shows_calls:
        return False
    marker = template.form.marker.removesuffix("[")
    return bool((yield from access.probed.erased_in(marker, access.variant, info)))
