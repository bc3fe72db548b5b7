"""Decide whether a finished attempt is good enough, and if not, what to ask next.

Each kind of follow-up is tried once, since a plain repeat tends to fail the same way.
"""

from dataclasses import replace

from ollama_fix.core import jsonio
from ollama_fix.core.errors import OutputCutError, UnusableReplyError
from ollama_fix.core.events import Reply
from ollama_fix.core.parsing.verdicts import CORRECT_IT
from ollama_fix.core.prompt.body import Plan, Prompt
from ollama_fix.core.reply.attempt import Attempt
from ollama_fix.core.report import Finding, Kind
from ollama_fix.core.request import Level, Task
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.settings import Settings
from ollama_fix.core.tools.schema import clean
from ollama_fix.core.tools.validation import first_error, time_limit

_SWALLOWED = (
    "Your reply could not be read. A tool call must name an offered tool, follow the required "
    "format exactly and have valid arguments."
)
_OTHER_CALLS = "Your other calls were not run either, so repeat them."
_NOTHING = object()


class FollowUps:
    def __init__(self, task: Task, backend: Backend, settings: Settings) -> None:
        self._task, self._backend, self._settings = task, backend, settings
        self._last_checked: tuple[str, bool] | None = None

    def must_wait(self, prompt: Prompt, attempt: Attempt) -> bool:
        """Whether a stream is held back because this attempt is likely to be replaced."""
        if self._task.must_call or attempt.lost:
            return True
        if not self._task.format:
            return False
        unconstrained = self._backend.may_skip_format(prompt.think) and not attempt.thought
        return not prompt.format or unconstrained

    def next_plan(
        self, plan: Plan, prompt: Prompt, attempt: Attempt, reply: Reply
    ) -> tuple[Plan, str] | None:
        """The next attempt and its reason, or None if `reply` is the last word."""
        task, backend, settings = self._task, self._backend, self._settings
        if task.must_call and not reply.tool_calls and not plan.force_call:
            think: Level = "on" if backend.parser and backend.may_skip_format(False) else "off"
            forced = replace(plan, force_call=True, correction=(), think=think)
            return forced, "the required call was missing"
        if attempt.lost and reply.finish_reason != "length":
            if prompt.tools and not (backend.parser or settings.strict):
                return replace(plan, describe_tools=True), "the server's parser lost text"
            can_tap = prompt.parsed and backend.has_tap and settings.tap and not prompt.format
            if can_tap and not prompt.tap:
                return replace(plan, tap_without_tools=True), "the server's parser lost text"
        mistakes = attempt.mistakes
        if not (mistakes or reply.tool_calls) and reply.finish_reason != "length":
            if attempt.parser_error:
                mistakes = [
                    f"{_SWALLOWED} The parser said: {attempt.parser_error.summary}",
                    CORRECT_IT,
                ]
            elif attempt.lost:
                mistakes = [_SWALLOWED, CORRECT_IT]
        if mistakes and not plan.correction:
            written = attempt.as_written(reply)
            said = [{"role": "assistant", "content": written}] if written else []
            lines = [*dict.fromkeys(mistakes), *[_OTHER_CALLS] * bool(reply.tool_calls)]
            advice = {"role": "user", "content": "\n".join(lines)}
            return replace(plan, correction=(*said, advice)), "a call could not be used"
        if task.format and not reply.tool_calls and not self._meets_format(reply):
            if prompt.toolbox:
                final = replace(plan, final_answer=True, correction=())
                return final, "the final answer has to follow `format`"
            if backend.may_skip_format(prompt.think) and not (attempt.thought or plan.think):
                flipped = replace(plan, think="off" if backend.thinks(prompt.think) else "on")
                return flipped, "the server skipped `format`"
        return None

    def accept(self, prompt: Prompt, attempt: Attempt, reply: Reply) -> list[Finding]:
        """Raise if the last reply cannot be passed off as an answer. Otherwise, what to report."""
        task, cut = self._task, reply.finish_reason == "length"
        if cut and (task.format or task.must_call) and not reply.tool_calls:
            if task.request.raise_on_cut:
                raise OutputCutError(
                    f"The structured output was cut off after {reply.output_tokens:,} tokens. "
                    "Raise num_predict (max_tokens), or allow a larger window."
                )
        elif task.must_call and not reply.tool_calls:
            raise UnusableReplyError(
                f"The model {task.model!r} made no valid call, though tool_choice requires one. "
                "Simplify the tool's schema, or use a stronger model."
            )
        elif attempt.lost and not (cut or reply.tool_calls) and self._is_unusable(prompt, reply):
            raise UnusableReplyError(
                f"Ollama swallowed part of the reply of {task.model!r}, most likely a malformed or "
                f"quoted tool call. Try again, or run: ollama-fix doctor {task.model}"
            )
        findings = []
        if prompt.forced:
            findings.append(Finding(Kind.CALL_FORCED, "Constrained the model to make a call."))
        elif prompt.described:
            findings.append(Finding(Kind.TOOLS_IN_PROMPT, "Described the tools in the prompt."))
        if task.think not in (None, "off") and prompt.think is None:
            message = "This model or server has no thinking setting, so none was sent."
            findings.append(Finding(Kind.THINKING_UNSUPPORTED, message))
        if task.format and not reply.tool_calls and not self._meets_format(reply):
            findings.append(Finding(Kind.FORMAT_UNMET, "The answer does not follow `format`."))
        return findings

    def _is_unusable(self, prompt: Prompt, reply: Reply) -> bool:
        """Other losses are reported: damaged characters, or a count that is only a hint."""
        if not (reply.content.strip() or reply.thinking) or Kind.PARSER_ERROR in reply.report.kinds:
            return True
        return bool(prompt.tools) and not (prompt.tap or self._backend.native)

    def _meets_format(self, reply: Reply) -> bool:
        """Both `next_plan` and `accept` ask about the last reply, which is validated once."""
        if self._last_checked is None or self._last_checked[0] != reply.content:
            self._last_checked = reply.content, self._validate(reply.content)
        return self._last_checked[1]

    def _validate(self, content: str) -> bool:
        value = jsonio.decode(content, default=_NOTHING)
        if value is _NOTHING or self._task.format == "json":
            return isinstance(value, dict | list)
        with time_limit():
            return not first_error(value, clean(self._task.format))
