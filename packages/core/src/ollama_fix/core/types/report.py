"""What was fixed or noticed while producing one reply."""

import logging
from dataclasses import dataclass, field
from enum import StrEnum

from ollama_fix.core.types.jsonio import Json

REPORT_KEY = "ollama_fix"
"""Where each framework's metadata holds `Report.to_dict()`."""

_log = logging.getLogger("ollama_fix")


class Kind(StrEnum):
    WINDOW_GROWN = "window_grown"
    WINDOW_REDUCED = "window_reduced"
    WINDOW_FULL = "window_full"
    MESSAGES_DROPPED = "messages_dropped"
    CALL_RECOVERED = "call_recovered"
    CALL_CORRECTED = "call_corrected"
    CALL_FORCED = "call_forced"
    CALL_WITHDRAWN = "call_withdrawn"
    CALL_REJECTED = "call_rejected"
    CALL_CUT = "call_cut"
    CALL_INVALID = "call_invalid"
    CALL_HELD = "call_held"
    CALLS_DROPPED = "calls_dropped"
    ARGUMENT_COERCED = "argument_coerced"
    VALUE_CHANGED = "value_changed"
    TEXT_RECOVERED = "text_recovered"
    TEXT_LOST = "text_lost"
    PARSER_ERROR = "parser_error"
    THINKING_LIFTED = "thinking_lifted"
    THINKING_CLOSED = "thinking_closed"
    THINKING_REFUNDED = "thinking_refunded"
    LOOP_STOPPED = "loop_stopped"
    THINKING_ONLY = "thinking_only"
    THINKING_UNSUPPORTED = "thinking_unsupported"
    EMPTY_REPLY = "empty_reply"
    TOOLS_IN_PROMPT = "tools_in_prompt"
    FORMAT_UNMET = "format_unmet"
    ASKED_AGAIN = "asked_again"
    IMAGE_UNSEEN = "image_unseen"
    TOOL_LEFT_OUT = "tool_left_out"
    INPUT_SPLIT = "input_split"
    TEMPLATE_UNCHECKED = "template_unchecked"
    MODEL_REPLACED = "model_replaced"
    PASSED_THROUGH = "passed_through"
    PROMPT_STEADIED = "prompt_steadied"
    PROMPT_REREAD = "prompt_reread"


# The caller got less than the model wrote or than was asked for, or something else.
_LOSSES = {
    Kind.WINDOW_FULL,
    Kind.MESSAGES_DROPPED,
    Kind.CALL_REJECTED,
    Kind.CALL_CUT,
    Kind.CALL_INVALID,
    Kind.CALL_HELD,
    Kind.CALLS_DROPPED,
    Kind.VALUE_CHANGED,
    Kind.TEXT_LOST,
    Kind.PARSER_ERROR,
    Kind.THINKING_ONLY,
    Kind.LOOP_STOPPED,
    Kind.EMPTY_REPLY,
    Kind.FORMAT_UNMET,
    Kind.IMAGE_UNSEEN,
    Kind.TOOL_LEFT_OUT,
    Kind.TEMPLATE_UNCHECKED,
    Kind.PASSED_THROUGH,
}


@dataclass(frozen=True, slots=True)
class Finding:
    """`message` is logged, so text from the user or the model goes only in `details`."""

    kind: Kind
    message: str
    details: Json = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Report:
    findings: tuple[Finding, ...] = ()
    window: int | None = None
    """The context window that the reply ran in, where it is known."""
    attempts: int = 1
    loads: int = field(default=0, compare=False)
    """How often the server was seen to load the model for this reply."""
    discarded_input_tokens: int = 0
    discarded_output_tokens: int = 0
    """Of attempts that are no part of the reply, and so are not in its token counts."""

    @property
    def kinds(self) -> set[Kind]:
        return {finding.kind for finding in self.findings}

    def to_dict(self) -> Json:
        findings = [
            {"kind": finding.kind.value, "message": finding.message, **finding.details}
            for finding in self.findings
        ]
        discarded = {
            "input_tokens": self.discarded_input_tokens,
            "output_tokens": self.discarded_output_tokens,
        }
        report = {"findings": findings, "window": self.window, "attempts": self.attempts}
        return report | {"discarded": discarded} if self.attempts > 1 else report

    def log(self) -> None:
        for finding in self.findings:
            level = logging.WARNING if finding.kind in _LOSSES else logging.INFO
            _log.log(level, "%s: %s", finding.kind.value, finding.message)
