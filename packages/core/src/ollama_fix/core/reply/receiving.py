"""Read one `/api/chat` response into an attempt, and release its events."""

from collections.abc import Callable

from ollama_fix.core import jsonio
from ollama_fix.core.errors import ServerError, StreamEndedError
from ollama_fix.core.reply.attempt import Attempt
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.wire import READ, Send, Talk, check_size, read_all


def receive(body: bytes, attempt: Attempt, may_release: Callable[[], bool]) -> Talk[None]:
    """Returns once the server has said `done`, since nothing else means success."""
    status = yield Send("POST", "/api/chat", body)
    if status != 200:
        raise RefusalError.read(status, (yield from read_all()))
    events, partial = attempt.events, bytearray()
    while True:
        data = yield READ
        # Split bytes, not text: U+2028 is no line end here, and a character may be half read.
        lines = data.split(b"\n")
        if partial and (len(lines) > 1 or not data):
            lines[0] = bytes(partial + lines[0])
            partial.clear()
        if data and (rest := lines.pop()):
            partial += rest
            check_size(len(partial))
        for text in lines:
            if attempt.stats is None and text.strip():
                _feed(attempt, text, last=not data)
            if events and may_release():
                for event in events:  # noqa: UP028 (a list cannot take what the driver sends)
                    yield event
                events.clear()
        if not data:
            break
    if attempt.stats is None:
        raise StreamEndedError(
            "Ollama ended the reply without finishing it, as it does when the model repeats one "
            "token 30 times. Try again, or raise repeat_penalty or temperature."
        )


def _feed(attempt: Attempt, text: bytes, *, last: bool) -> None:
    line = jsonio.decode(text)
    if isinstance(line, dict) and line.get("error"):
        raise RefusalError.read(200, text)
    if isinstance(line, dict) and ("message" in line or "done" in line):
        attempt.feed(line)
    elif not (last and line is None and text.startswith(b"{")):  # or else it was cut short
        raise ServerError(
            f"The answer is not Ollama's ({RefusalError.read(200, text).summary!r}). Check the "
            "URL, and any gateway before the server.",
            status=502,
        )
