"""Set up the reading of one attempt for the model's markup and the parser in its way."""

import re
import secrets
import string

from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.reading import Reading
from ollama_fix.core.server import parsers
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.template import Template
from ollama_fix.core.text.dialects import Dialect, ThinkingTags, Wrapper
from ollama_fix.core.text.grammar import Grammar, grammar
from ollama_fix.core.text.scanner import Scanner
from ollama_fix.core.tools.judge import Bypassed, Judge
from ollama_fix.core.types.events import new_call_id

_PLAIN_TAG = re.compile(r"<\w+>")


def can_read(template: Template, info: ModelInfo) -> bool:
    """Whether we know every marker that the generic parsers would take from this template."""
    marker = template.form.marker
    known = (
        marker in ("", "[") or _PLAIN_TAG.fullmatch(marker) or grammar().call_opener.match(marker)
    )
    return bool(known) and (not info.thinking or template.thinking_tags is not None)


def rules_for(
    template: Template, parser: parsers.Parser | None = None, *, erases_marker: bool = False
) -> Grammar:
    own: list[Dialect] = [*parser.own_markup] if parser else []
    marker, tags = template.form.marker, template.thinking_tags
    unusual = marker != "<tool_call>" and _PLAIN_TAG.fullmatch(marker)
    if unusual and not grammar().call_opener.match(marker):
        own.append(Wrapper("template", marker, f"</{marker[1:]}"))
    if tags and not grammar().thinking_opener.match(tags[0]):
        own.append(ThinkingTags("template", *tags))
    return grammar(*own, erases_marker=erases_marker, untagged=_is_untagged(template, parser))


def _is_untagged(template: Template, parser: parsers.Parser | None) -> bool:
    """The generic parser takes a template that prints no call for one without a marker."""
    unmarked = template.form.marker in ("", "[") or not template.shows_calls
    return parser is parsers.GENERIC and unmarked


def bypassed_parser(info: ModelInfo, template: Template) -> Bypassed:
    return bypassed_by(info.parser, template)


def bypassed_by(parser: parsers.Parser, template: Template) -> Bypassed:
    if form := parser.form:
        return Bypassed(form("tool", {}).lstrip()[:2], any_name=True)
    marker = "" if _is_untagged(template, parser) else template.form.marker
    opener = marker if marker == "<tool_call>" else marker.removesuffix("[").partition("\n")[0]
    return Bypassed(opener, json_only=parser is parsers.GENERIC)


def _nine_characters() -> str:
    """An id goes back into a Jinja template, and Mistral's refuse any other form."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))


def start_reading(
    task: TextTask,
    info: ModelInfo,
    template: Template,
    prompt: Prompt,
    *,
    parser: parsers.Parser | None,
    bypassed: Bypassed | None,
    strict: bool,
    whole: bool,
    erases_marker: bool,
) -> Reading:
    new_id = _nine_characters if info.parser is parsers.NATIVE else new_call_id
    judge = Judge(
        prompt.toolbox,
        strict=strict and not prompt.forced,
        bypassed=bypassed,
        new_id=new_id,
        history=task.messages,
        must_call=task.must_call,
    )
    # In raw text, the model's own tags count wherever the server would have set them apart.
    server_would = parser is None and info.known and info.thinks(prompt.think)
    own_tags = "".join(template.thinking_tags or info.parser.thinking) if server_would else ""
    scanner = Scanner(
        judge,
        whole=whole,
        rules=rules_for(template, info.parser, erases_marker=erases_marker),
        is_users_tag=lambda tag: tag not in own_tags and task.mentions(tag),
    )
    literal = prompt.verbatim or (
        parser is not None and parser.leaves_no_call and not (prompt.described or prompt.forced)
    )
    form = info.parser.form or template.form
    return Reading(
        scanner, judge, parser, form, literal=literal, hides_thinking=prompt.hides_thinking
    )
