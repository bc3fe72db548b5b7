"""Find out whether a server that ignores `truncate:false` would cut a prompt.

Such a server drops whole old messages, then the head of what is left, and counts what remains.
No estimate is trusted here. A prompt passes if it cannot be too large, or if one-token requests
show it whole; the server's cache then makes up for most of their cost.
"""

from ollama_fix.core import jsonio
from ollama_fix.core.jsonio import Json
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.request import Task
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.wire import Send, Talk, read_all
from ollama_fix.core.window.estimate import size_of_messages
from ollama_fix.core.window.sizing import Window


def would_cut(task: Task, backend: Backend, prompt: Prompt, window: Window) -> Talk[bool]:
    size, messages = window.size, prompt.messages
    if size is None or window.prompt_size.most + len(backend.template_source) <= size:
        return False
    length, fingerprint, tokens = window.memory.counted
    seen_before = 0 < length <= len(messages) and _fingerprint(task, prompt, length) == fingerprint
    if seen_before and tokens + size_of_messages(messages[length:]).most <= size:
        return False

    def count(variant: list[Json]) -> Talk[int]:
        options = task.options | {"num_ctx": size, "num_predict": 1}
        body = prompt.body(size, stream=False, messages=variant, options=options, format=None)
        status = yield Send("POST", "/api/chat", body)
        answer = yield from read_all()
        if status != 200:
            raise RefusalError.read(status, answer)
        return int((jsonio.decode_object(answer) or {}).get("prompt_eval_count", 0))

    counted = yield from count(messages)
    if counted >= size:
        return True
    if backend.system and messages[0]["role"] != "system":
        messages = [{"role": "system", "content": backend.system}, *messages]
    # A message is dropped only if it would not fit beside what was counted.
    if all(counted + size_of_messages([old]).most <= size for old in messages[:-1]):
        return False
    # The oldest one goes first. If leaving it out changes nothing, it was already gone.
    oldest = next((i for i, m in enumerate(messages[:-1]) if m["role"] != "system"), None)
    if oldest is None:
        variant = [{"role": "system", "content": ""}, messages[-1]]
    else:
        variant = messages[:oldest] + messages[oldest + 1 :]
    return (yield from count(variant)) >= counted


def remember_whole(task: Task, prompt: Prompt, window: Window, tokens: int) -> None:
    length = len(prompt.messages)
    window.memory.counted = (length, _fingerprint(task, prompt, length), tokens)


def _fingerprint(task: Task, prompt: Prompt, length: int) -> int:
    return hash((task.model, prompt.tools, jsonio.encode(prompt.messages[:length])))
