"""Keep the start of a chat's prompt still, so that the server reads only what is new.

Only a change between two turns of one chat is evidence, so a steady client's prompt is left alone.
Of the text, only hashes are kept: every word that is sent comes from the request itself.
"""

import re
import threading
from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import takewhile

from cachetools import LRUCache

from ollama_fix.core.server.template import Template
from ollama_fix.core.tools.display import in_prompt, inlined
from ollama_fix.core.tools.toolbox import Toolbox
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.messages import Message
from ollama_fix.core.types.report import Finding, Kind

_CHATS_REMEMBERED = 256
_TURNS_REMEMBERED = 8  # chats that start with the same words share them
_WORTH_SAVING = 2000  # characters
_SHORT = 200
_MOST_MOVED = 3
_SENTENCE_END = re.compile(r"(?<=[.!?] )(?=[A-Z])|(?<=。)")
_NOT_THE_RESULT = "Context, not part of the result: "
_NO_DIGITS = str.maketrans("", "", "0123456789")
# An item of a list, a row or a bare value means nothing away from its heading. A time does.
_STANDS_ALONE = re.compile(r"[^\s\d|*+-].*[^\W\d]{2}|.*\d:\d\d")


@dataclass(frozen=True)
class Steadied:
    """A request's tools, and the lines of its system prompt that go to the end."""

    toolbox: Toolbox
    reordered: bool = False
    moved: frozenset[int] = frozenset()

    def apply(self, messages: list[Message], template: Template) -> list[Message]:
        if not self.moved:
            return messages
        lines, rest = _lines(messages), messages[len(_leading(messages)) :]
        # A sentence leaves the line break that ended it.
        staying = "".join(_left_by(lines, n) if n in self.moved else t for n, t in enumerate(lines))
        late = "\n".join(lines[number].strip() for number in sorted(self.moved))
        return [{"role": "system", "content": staying.rstrip()}, *_with_late(rest, late, template)]

    def findings(self) -> list[Finding]:
        found = []
        if self.reordered:
            message = "Gave the same tools in the order in which this chat first had them."
            found.append(Finding(Kind.PROMPT_STEADIED, message, {"part": "tools"}))
        if self.moved:
            message = "Moved what keeps changing in the system prompt to the end of the prompt."
            found.append(Finding(Kind.PROMPT_STEADIED, message, {"part": "system"}))
        return found


@dataclass(frozen=True)
class _Turn:
    length: int
    """Its messages, without the system prompt."""
    last: int
    """A hash of the last of them."""
    lines: tuple[int, ...]
    wordings: tuple[int, ...]
    """The same hashes, of the lines without their digits."""
    steadied: Steadied
    changed: frozenset[int] = frozenset()
    """The lines that differed from the turn before."""


class Steadier:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._chats: LRUCache[Hashable, list[_Turn]] = LRUCache(_CHATS_REMEMBERED)

    def steady(self, chat: Hashable, messages: list[Message], toolbox: Toolbox) -> Steadied:
        lines = _lines(messages)
        rest = [message for message in messages if message["role"] != "system"]
        if not (rest and (lines or toolbox)):
            return Steadied(toolbox)
        wordings = tuple(hash(line.translate(_NO_DIGITS)) for line in lines)
        turn = _Turn(
            len(rest), _hash(rest[-1]), tuple(map(hash, lines)), wordings, Steadied(toolbox)
        )
        with self._lock:
            known = self._chats.get(chat, [])
        before = [t for t in known if t.length < len(rest) and t.last == _hash(rest[t.length - 1])]
        if before:
            earlier = max(before, key=lambda t: (t.length, _likeness(t, turn)))
            turn = _following(earlier, turn, lines, rest)
        with self._lock:
            self._chats[chat] = [turn, *self._chats.get(chat, [])][:_TURNS_REMEMBERED]
        return turn.steadied


def _hash(message: Message) -> int:
    return hash((message["role"], message["content"]))


def _likeness(first: _Turn, second: _Turn) -> int:
    same_tools = first.steadied.toolbox.names == second.steadied.toolbox.names
    return sum(a == b for a, b in zip(first.lines, second.lines, strict=False)) + same_tools


def _following(earlier: _Turn, turn: _Turn, lines: list[str], rest: list[Message]) -> _Turn:
    steadied, first = turn.steadied, earlier.steadied.toolbox
    changed = frozenset[int]()
    differ = in_prompt(first) != in_prompt(steadied.toolbox)
    if differ and _content(first) == _content(steadied.toolbox):
        size = len(in_prompt(first)) + sum(map(len, lines)) + _characters(rest)
        steadied = Steadied(first, reordered=True) if size >= _WORTH_SAVING else steadied
    if len(lines) == len(earlier.lines):
        changed = frozenset(n for n, line in enumerate(turn.lines) if line != earlier.lines[n])
        # Other digits are a clock or a counter. Other words may be an edit, unless it goes on.
        restless = {
            n for n in changed if turn.wordings[n] == earlier.wordings[n] or n in earlier.changed
        }
        moved = earlier.steadied.moved
        if restless - moved and changed <= moved | restless:
            after = sum(map(len, lines[min(restless) :])) + _characters(rest[: earlier.length])
            after += len(in_prompt(first))  # most templates print the tools after it
            if after >= _WORTH_SAVING and _may_move(lines, moved | restless):
                moved |= restless
        steadied = replace(steadied, moved=moved if _may_move(lines, moved) else frozenset())
    return replace(turn, steadied=steadied, changed=changed)


def _may_move(lines: list[str], numbers: frozenset[int]) -> bool:
    stays = any(line.strip() for number, line in enumerate(lines) if number not in numbers)
    movable = all(len(lines[n]) <= _SHORT and _STANDS_ALONE.match(lines[n]) for n in numbers)
    return stays and movable and len(numbers) <= _MOST_MOVED


def _content(toolbox: Toolbox) -> Json:
    """Equal for the same tools, whatever their order and that of their schemas' keys."""
    return {t.name: (t.description, inlined(t), t.defined_in_history) for t in toolbox.tools}


def _characters(messages: list[Message]) -> int:
    return sum(len(message["content"]) for message in messages)


def _leading(messages: list[Message]) -> list[Message]:
    return list(takewhile(lambda m: m["role"] == "system" and "images" not in m, messages))


def _lines(messages: list[Message]) -> list[str]:
    """The system prompt, in pieces that add up to it. Paragraphs are split into sentences."""
    lines = "\n\n".join(m["content"] for m in _leading(messages)).splitlines(keepends=True)
    return [
        piece
        for line in lines
        for piece in (_SENTENCE_END.split(line) if len(line) > _SHORT or not lines[1:] else [line])
    ]


def _left_by(lines: list[str], number: int) -> str:
    is_whole = number == 0 or lines[number - 1].endswith("\n")
    return "" if is_whole else lines[number][len(lines[number].rstrip("\r\n")) :]


def _with_late(messages: list[Message], text: str, template: Template) -> list[Message]:
    """A small model was tried with each place. After the question or a result, a system turn made
    it forget the question, and a label on the question made it answer without its tools."""
    *before, last = messages
    if last["role"] == "tool":
        return [*before, last | {"content": f"{last['content']}\n\n{_NOT_THE_RESULT}{text}"}]
    if last["role"] == "user" and not template.shows_late_system:
        return [*before, last | {"content": f"Context: {text}\n\n{last['content']}"}]
    # The last may be an answer to be continued, or the client's own note.
    if last["role"] != "user" and before and before[-1]["role"] in ("user", "tool"):
        return [*_with_late(before, text, template), last]
    return [*before, {"role": "system", "content": text}, last]
