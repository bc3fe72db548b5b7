"""Know whether the next character is quoted.

Quotes are code fences, inline code, block quotes, indented lines and open quotation marks. Where
CommonMark and a human reader would disagree, the text counts as quoted.
"""

import re
from dataclasses import dataclass

from ollama_fix.core.rope import Rope

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LINE_HEAD = re.compile(r"(?P<indent>[ \t]*)(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)*(?P<quote>>)?")
_FENCE = re.compile(r"(`{3,}|~{3,})(.*)")
_INFO = re.compile(r"[\w+-]*\s*")
_INLINE = re.compile(r"""\\.|`+|["“”„«»「」]""")
_QUOTATION_ENDS = {'"': '"', "“": "”", "„": "“”", "«": "»", "「": "」"}
_BEFORE_OPENING = " \t\n:,=([{*_"


@dataclass(slots=True)
class _Fence:
    run: str
    indent: int
    nests: bool
    depth: int = 1
    first_line: bool = True


class Quotes:
    """Text is only stored until `is_open` is asked, so prose without markers costs nothing."""

    def __init__(self) -> None:
        self._unread = Rope()
        self.feed = self._unread.append
        self._fence: _Fence | None = None
        self._block_quote = False
        self._indented = False
        self._quotation = ""  # the marks that would close it
        self._quotation_has_marker = False
        self._fresh_line = True
        self._last = "\n\n"
        self.span = 0
        """The length of an unclosed run of backticks, which is code only if it closes later."""
        self.at_line_start = True

    def is_open(self) -> bool:
        """Whether a marker that starts here is quoted, leaving aside an unclosed `span`."""
        for line in _LINE.finditer(self._unread.drain()):
            self._read(line[0])
        self._quotation_has_marker = bool(self._quotation)
        before, last = self._last[0], self._last[1]
        just_opened = last in "'‘" and before in _BEFORE_OPENING
        return bool(
            self._fence
            or self._block_quote
            or self._indented
            or self._quotation
            or just_opened
            or (self.span and last == "`")
        )

    def _read(self, part: str) -> None:
        ends_line = part.endswith("\n")
        start = self._read_head(part, ends_line) if self._fresh_line else 0
        if not self._fence:
            self._read_inline(part, start, ends_line)
        elif self._fence.first_line and self._fence.run in part[start:]:
            self._fence = None  # it was inline code
        self._last = (self._last + part[-2:])[-2:]
        self.at_line_start = ends_line or (self.at_line_start and part.isspace())
        self._fresh_line = ends_line
        if ends_line:
            self._indented = False
            if self._fence:
                self._fence.first_line = False
            if not self._quotation_has_marker:
                self._quotation = ""

    def _read_head(self, part: str, ends_line: bool) -> int:
        """Read what starts a line, and return where the rest begins."""
        head = _LINE_HEAD.match(part)
        assert head is not None
        indent = len(head["indent"].expandtabs(4))
        rule = None if head["quote"] else _FENCE.match(part, head.end())
        if fence := self._fence:
            if rule and ends_line and rule[1].startswith(fence.run) and indent < fence.indent + 4:
                if rule[2].strip():
                    fence.depth += fence.nests
                elif head.end() == head.end("indent"):
                    fence.depth -= 1
                if not fence.depth:
                    self._fence = None
            return len(part)
        if ends_line and part.isspace():
            self._end_paragraph()
        elif rule:
            self._open_fence(rule[1], rule[2], head.end() if head.end() > indent else indent)
            return rule.end(1)
        else:
            self._block_quote |= bool(head["quote"])
            self._indented = indent >= 4
        return head.end()

    def _read_inline(self, part: str, start: int, ends_line: bool) -> None:
        for match in _INLINE.finditer(part, start):
            mark = match[0]
            if self.span:
                if mark.lstrip("\\") == "`" * self.span:
                    self.span = 0
            elif mark[0] == "`":
                if len(mark) >= 3 and ends_line and _INFO.fullmatch(part, match.end()):
                    self._open_fence(mark, part[match.end() :], 0)
                    return
                self.span = len(mark)
            elif self._quotation:
                if mark in self._quotation:
                    self._quotation, self._quotation_has_marker = "", False
            elif mark in _QUOTATION_ENDS:
                before = part[match.start() - 1] if match.start() else self._last[1]
                if mark != '"' or before in _BEFORE_OPENING:
                    self._quotation = _QUOTATION_ENDS[mark]

    def _open_fence(self, run: str, info: str, indent: int) -> None:
        self._end_paragraph()
        self._fence = _Fence(run, indent, nests=info.strip().lower() in ("markdown", "md"))

    def _end_paragraph(self) -> None:
        self._block_quote = self._quotation_has_marker = False
        self._quotation = ""
        self.span = 0
