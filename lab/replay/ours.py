"""Read an input as ollama-fix does: as raw text, or from the lines of the server's parser."""

import json

from ollama_fix.core.reply import ledger
from ollama_fix.core.reply.pieces import OpenThinking
from ollama_fix.core.reply.readers import bypassed_by, rules_for
from ollama_fix.core.reply.reading import Reading
from ollama_fix.core.reply.source import Source
from ollama_fix.core.server import parsers
from ollama_fix.core.server.template import Template
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.forms import JsonForm
from ollama_fix.core.text.scanner import Scanner
from ollama_fix.core.tools.judge import Judge
from ollama_fix.core.tools.toolbox import Toolbox


def raw(item, *, starts_in_thinking):
    parser, template = _model(item)
    reading = _reading(item, bypassed=bypassed_by(parser, template))
    for piece in [OpenThinking()] * starts_in_thinking + item.chunks:
        reading.take(piece)
    return reading.finish(Ending.STOP)


def parsed(item, lines):
    """None if the parse is in doubt, for the reply is then generated again as raw text."""
    parser, template = _model(item)
    generic = parser is parsers.GENERIC
    reading = _reading(item, in_the_way=parser)
    source = Source(flushes_calls=not generic, repeats_first_token=generic and item.tag in "{[")
    for line in lines:
        if "error" in line:
            return None
        for piece in source.feed(json.dumps(line).encode(), last=False):
            reading.take(piece)
    reply = reading.finish(Ending.STOP)
    lost = ledger.unaccounted(
        reading.pieces, len(item.chunks) + 1, parser, template, thinks=bool(item.think), stops=()
    )
    return None if reading.doubt or lost else reply


def _model(item):
    template = Template(
        form=JsonForm("" if item.tag == "{" else item.tag),
        thinking_tags=tuple(item.thinking) or None,
    )
    return parsers.built_in(item.parser) if item.parser else parsers.GENERIC, template


def _reading(item, *, bypassed=None, in_the_way=None):
    parser, template = _model(item)
    judge = Judge(Toolbox.of(item.tools), bypassed=bypassed)
    scanner = Scanner(judge, rules=rules_for(template, parser))
    literal = bool(in_the_way and in_the_way.leaves_no_call)
    return Reading(scanner, judge, in_the_way, parser.form or template.form, literal=literal)
