"""Find out whether a server that ignores `truncate:false` would cut a prompt.

Such a server drops whole old messages, then the head of what is left, and counts what remains.
No estimate is trusted here. A prompt passes if it cannot be too large, or if one-token requests
show it whole; the server's cache then makes up for most of their cost.
"""

from ollama_fix.core.operations import stalls
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.server.orders import Conversation
from ollama_fix.core.types.messages import Message
from ollama_fix.core.window.estimate import size_of_messages


def would_cut(access: ModelAccess, task: TextTask, prompt: Prompt) -> Conversation[bool]:
    info, size, messages = access.info, access.sizer.num_ctx, prompt.messages
    if size is None or access.sizer.forecast.most + len(info.template_source) <= size:
        return False
    is_chat = "messages" in prompt.fields

    def count(variant: list[Message]) -> Conversation[int]:
        options, changed = {"num_ctx": size, "num_predict": 1}, variant if is_chat else None
        body = prompt.body(options, stream=False, messages=changed, format=None)
        answer = yield from stalls.call(access, task, prompt.path, body)
        return int(answer.get("prompt_eval_count", 0))

    counted = yield from count(messages)
    if counted >= size or not is_chat:
        return counted >= size
    if info.system and messages[0]["role"] != "system":
        messages = [{"role": "system", "content": info.system}, *messages]
    # A message is dropped only if it would not fit beside what was counted.
    if all(counted + size_of_messages([old]).most <= size for old in messages[:-1]):
        return False
    # The oldest one goes first. If leaving it out changes nothing, it was already gone.
    oldest = next((i for i, m in enumerate(messages[:-1]) if m["role"] != "system"), None)
    if oldest is None:
        variant: list[Message] = [{"role": "system", "content": ""}, messages[-1]]
    else:
        variant = messages[:oldest] + messages[oldest + 1 :]
    return (yield from count(variant)) >= counted
