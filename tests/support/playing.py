"""Play made-up replies to the policy. There is no server, and no I/O."""

from dataclasses import dataclass, replace

from lab import puppet
from ollama_fix.core import ChatRequest, ModelInfo
from ollama_fix.core.policy.conclusion import Conclusion
from ollama_fix.core.policy.decision import decide
from ollama_fix.core.policy.outcomes import End, Judged, Outcome
from ollama_fix.core.policy.steps import Abilities
from ollama_fix.core.prompt.body import chat_prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.reply.readers import bypassed_parser, start_reading
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.types import limits
from ollama_fix.core.types.usage import Usage
from tests.support.tools import user

MODEL = ModelInfo(known=True, template_source=puppet.template(), thinking=False)
WINDOW = 4096


@dataclass(frozen=True)
class Says:
    """What the model writes in one generation. A plain string is short for one that ends well."""

    text: str = ""
    end: End = End.MODEL
    doubt: Doubt | None = None
    shifted: bool = False


@dataclass
class Played:
    outcomes: list
    conclusion: Conclusion
    streamed: str

    @property
    def moves(self):
        return [outcome.step.move for outcome in self.outcomes]

    @property
    def reply(self):
        return self.conclusion.reply

    @property
    def calls(self):
        return [(call.name, call.arguments) for call in self.reply.tool_calls]

    @property
    def kinds(self):
        return {kind.value for kind in self.reply.report.kinds}


def play(*replies, question="Go on.", lacks=(), stream=False, model=MODEL, **request):
    """The last reply repeats for as long as the policy asks."""
    task, outbox = TextTask(ChatRequest("m", [user(question)], **request)), Outbox()
    can, outcomes = Abilities(model, lacks=frozenset(lacks)), []
    while not isinstance(step := decide(task, outcomes, can), Conclusion):
        assert not step.needs & can.lacks
        says = replies[min(len(outcomes), len(replies) - 1)]
        says = Says(says) if isinstance(says, str) else says
        outcomes.append(_outcome(task, model, step, says, outbox if stream else None, outcomes))
        can = replace(can, has_attempts=len(outcomes) < limits.ATTEMPTS)
    outbox.release(step.unreleased)
    return Played(outcomes, step, str(outbox.content))


def _outcome(task, model, step, says, outbox, earlier):
    prompt = chat_prompt(task, task.messages, model, model.template, step.amendment)
    if says.end is End.FAILURE:
        return Outcome(step, prompt, says.end, released=earlier[-1].released)
    reading = start_reading(
        task,
        model,
        model.template,
        prompt,
        parser=None,
        bypassed=bypassed_parser(model, model.template),
        strict=False,
        whole=outbox is None,
        erases_marker=False,
    )
    whole, outbox = outbox is None, outbox or Outbox()
    outbox.begin_attempt([])
    gated = task.must_call or (task.format and not prompt.format)
    for piece in (*step.said, *says.text):
        reading.take(piece)
        if not (whole or step.held or reading.is_troubled):
            outbox.release(outbox.only_new(reading.take_deltas(with_text=not gated)))
    reply = reading.finish(Ending.STOP if says.end is End.MODEL else Ending.CUT)
    written = len(says.text)
    return Outcome(
        step,
        prompt,
        says.end,
        reply,
        Usage(read=WINDOW - written if says.end is End.WINDOW else 100, written=written),
        pieces=tuple(reading.pieces),
        judged=tuple(Judged(*pair) for pair in reading.verdicts),
        quoted=tuple(reading.withdrawn),
        doubt=says.doubt,
        trusted=tuple(filter(None, [str(outbox.content)])),
        thinking_tokens=len(reply.thinking),
        window=WINDOW,
        shifted=says.shifted,
        released=str(outbox.content),
        unreleased=tuple(outbox.only_new(reading.take_deltas())),
    )
