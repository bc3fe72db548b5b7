"""The policy: from the outcomes so far to the next step, or to the reply."""

from collections.abc import Sequence

from ollama_fix.core.policy.conclusion import Conclusion, conclude
from ollama_fix.core.policy.finishing import next_move
from ollama_fix.core.policy.outcomes import Outcome
from ollama_fix.core.policy.questions import next_question
from ollama_fix.core.policy.replacing import drafts_of, standing
from ollama_fix.core.policy.steps import Abilities, Step
from ollama_fix.core.prompt.body import Amendment
from ollama_fix.core.prompt.task import TextTask


def decide(task: TextTask, outcomes: Sequence[Outcome], can: Abilities) -> Step | Conclusion:
    """The latest draft is finished first. Only then is it held against those before it."""
    if not outcomes:
        return Step(amendment=Amendment(binds_format=not can.has_attempts))
    drafts = drafts_of(task, outcomes)
    if can.has_attempts and (step := next_move(task, drafts[-1], outcomes[0].window, can)):
        return step
    best = standing(task, drafts)
    if can.has_attempts and (step := next_question(task, drafts, best, can)):
        return step
    return conclude(task, outcomes, best, can)
