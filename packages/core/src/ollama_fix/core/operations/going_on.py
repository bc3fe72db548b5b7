"""Go on with a reply that the server's parser spoiled, or that ran into the window."""

from collections.abc import Callable
from dataclasses import replace

from ollama_fix.core.operations.budgeting import reply_limit
from ollama_fix.core.operations.course import Attempt, Course
from ollama_fix.core.operations.exchange import Exchange
from ollama_fix.core.operations.raw import can_go_raw, render
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.ledger import most_tokens_in
from ollama_fix.core.reply.pieces import ParsedCall, Piece, Thought, text_of, thinking_of
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.reply.repeats import is_looping
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.steps import Conversation
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.window.choice import LEAST_ROOM

_GO_ON = "Your reply was interrupted. Go on from exactly where it stops, and repeat nothing."
_MOST_WINDOWS = 10  # Ollama's own bound on a reply without a limit
_TAIL = 32


def look_closer(exchange: Exchange, task: TextTask, last: Attempt) -> Conversation[Course | None]:
    """Generate the doubtful part again, out of the parser's reach. This is done once."""
    doubt, plan = last.doubt, last.course.plan
    # A parser rightly holds back a call that a token limit has cut.
    if doubt is None or last.course.checks or (doubt is Doubt.SWALLOWED and last.is_cut):
        return None
    course = Course(replace(plan, begun=()), doubt.value, checks=doubt)
    if (yield from can_go_raw(exchange, task, last.prompt)):
        counts = _counts_so_far(last) if doubt is Doubt.UNSEEN else {}
        return replace(course, raw=True, said=last.trusted, counts=counts)
    if exchange.info.parser.always_on or exchange.settings.strict or not last.prompt.tools:
        return None
    return _asking_to_go_on(replace(course, plan=replace(plan, describe_tools=True)), last)


def _counts_so_far(last: Attempt) -> Json:
    """The closing fields of the part that is kept, which counts towards the reply's limit."""
    reply, kept = last.reply, last.trusted
    # A call that fitted within the limit must fit again, so the text before it is counted low.
    tokens = len(kept) if reply.tool_calls else min(most_tokens_in(kept), reply.output_tokens)
    return reply.stats | {"eval_count": tokens}


def more_room(
    exchange: Exchange,
    task: TextTask,
    made: list[Attempt],
    shorten: Callable[[], bool],
    *,
    whole: bool,
) -> Conversation[Course | None]:
    """`shorten` drops old turns where that is allowed, and says whether it did."""
    last, first_window = made[-1], made[0].window
    reply, pieces = last.reply, last.reading.pieces
    spoiled = last.shifted and whole
    if not (last.full or spoiled) or is_looping(thinking_of(pieces) + text_of(pieces)):
        return None
    if reply.output_tokens >= max(reply_limit(exchange, task), _MOST_WINDOWS * first_window):
        return None
    free = last.window - reply.total_tokens
    if free < 2 * LEAST_ROOM:
        grows = exchange.sizer.make_room(last.window) or shorten()
        if not grows and free < LEAST_ROOM // 8:
            return None
    course = Course(replace(last.course.plan, begun=()), "the reply ran into the window")
    course = replace(course, checks=last.course.checks)
    if spoiled or last.prompt.forced:
        return course
    if (yield from can_go_raw(exchange, task, last.prompt)):
        said = tuple(p for p in pieces if not (isinstance(p, ParsedCall) and p.cut))
        return replace(course, raw=True, said=said, counts=reply.stats)
    if "messages" not in last.prompt.fields:
        return course if whole else None
    thinking = reply.thinking if whole else str(last.outbox.thinking)
    content = reply.content if whole else str(last.outbox.content)
    begun = {"role": "assistant", "content": content} | ({"thinking": thinking} if thinking else {})
    if not reply.tool_calls and (yield from _goes_on_from(begun, exchange, task, last)):
        plan = replace(course.plan, begun=(begun,))
        return replace(course, plan=plan, said=_pieces(thinking, content), counts=reply.stats)
    return _asking_to_go_on(course, last)


def _goes_on_from(
    begun: Json, exchange: Exchange, task: TextTask, last: Attempt
) -> Conversation[bool]:
    """Whether the template leaves a last assistant message open."""
    end = (begun["content"] or begun.get("thinking", "")).rstrip()[-_TAIL:]
    if not (end and exchange.info.renders_on_request):
        return False
    earlier = last.prompt.messages[: -len(last.course.plan.begun) or None]
    try:
        text = yield from render(exchange, task, last.prompt, messages=[*earlier, begun])
    except RefusalError:
        return False
    return text.rstrip().endswith(end)


def _asking_to_go_on(course: Course, last: Attempt) -> Course:
    """The last resort for released text: show it as a turn of its own, and ask for the rest."""
    if not (content := str(last.outbox.content)):
        return course
    begun = {"role": "assistant", "content": content}, {"role": "user", "content": _GO_ON}
    plan = replace(course.plan, begun=begun)
    return replace(course, plan=plan, said=_pieces(str(last.outbox.thinking), content))


def _pieces(thinking: str, content: str) -> tuple[Piece, ...]:
    return tuple(filter(None, (Thought(thinking), content)))
