"""Ask for the closing fields that a reply in several parts lacks. Both come from the cache."""

import contextlib

from ollama_fix.core.operations import stalls
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.policy.conclusion import Conclusion
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.orders import Conversation
from ollama_fix.core.types.errors import OllamaFixError
from ollama_fix.core.types.jsonio import Json

# The route has to generate something. This makes it one token, which is then left out.
_NOTHING_MORE = {"num_predict": 1, "stop": ["0"]}
_ONLY_A_ZERO = {"const": 0}


def completed(access: ModelAccess, task: TextTask, conclusion: Conclusion) -> Conversation[Json]:
    """A failure here costs only the field, and never the reply."""
    stats, result = dict(conclusion.reply.stats), conclusion.result
    if not result.raw_text:
        return stats
    prompt, options = result.prompt, access.sizer.options
    unused = dict.fromkeys(("logprobs", "top_logprobs", "format"))
    with contextlib.suppress(RefusalError, OllamaFixError):
        if not (task.is_chat or prompt.fields["raw"]):  # raw generation returns no `context`
            changes = unused | dict.fromkeys(("system", "context", "suffix", "truncate"))
            changes |= {"prompt": result.raw_text, "template": "{{ .Prompt }}"}
            changes |= {"format": _ONLY_A_ZERO, "think": access.info.think_value("off")}
            body = prompt.body(options | _NOTHING_MORE, **changes, stream=False)
            answer = yield from stalls.call(access, task, prompt.path, body)
            stats |= {"context": answer["context"]} if "context" in answer else {}
        if conclusion.counts.estimated and not task.unloads:
            body = prompt.body(options | {"num_predict": 1}, **unused, stream=False)
            answer = yield from stalls.call(access, task, prompt.path, body)
            stats["prompt_eval_count"] = answer.get("prompt_eval_count") or conclusion.counts.read
    return stats
