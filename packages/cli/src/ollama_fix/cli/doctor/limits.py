"""Checks that send more text than fits, and see what becomes of its end or its start."""

from ollama_fix.cli.doctor.result import Check, Repair
from ollama_fix.cli.doctor.subject import FATAL, Subject
from ollama_fix.core import ChatRequest, EmbedRequest, OllamaFixError, PromptTooLargeError, Reply

EMBEDDING_LIMIT = "Long input"
_LARGEST_TESTED = 8192  # a longer prompt would take minutes to read on a CPU
_USUAL_DEFAULT = 4096
_ENDINGS = (" The ferry leaves at dawn.", " Saffron is the dearest of all spices.")


def _at_least(tokens: int) -> str:
    """Each word is a token or more."""
    return "a " * (tokens + 64)


def check_window(subject: Subject) -> Check:
    info = subject.info
    if not info.has_window:
        return Check("Window", "not set by the client")
    if not subject.window():
        subject.raw({"messages": []})
    window, largest = subject.window(), info.max_window
    said = f"{window:,}" if window else "unreported,"
    said += f" of {largest:,} tokens" if largest else " tokens"
    if window > _LARGEST_TESTED:
        return Check(
            "Window", said, advice="A prompt that overflows it would take too long to read."
        )
    filled = window or _USUAL_DEFAULT
    messages = [
        {"role": "user", "content": _at_least(filled)},
        {"role": "assistant", "content": "Noted."},
        {"role": "user", "content": "Say yes."},
    ]
    options = {"num_predict": 1}
    raw = subject.raw(
        {"messages": messages, "options": subject.with_window(options), "stream": False}
    )
    fixed = subject.fixed(ChatRequest(subject.model, messages, options=options))
    advice = f"Of a longer chat, Ollama alone read {raw.read_tokens:,} tokens"
    if isinstance(fixed, Reply):
        advice += f", and through ollama-fix {fixed.input_tokens:,}."
        whole = fixed.input_tokens > filled
    else:
        advice += f". Through ollama-fix: {fixed}"
        whole = isinstance(fixed, PromptTooLargeError)  # at least it is not lost in silence
    repair = Repair.of(raw_ok=raw.read_tokens > filled, fixed_ok=whole)
    return Check("Window", said, repair, advice)


def check_embedding_limit(subject: Subject) -> Check:
    """Two texts that differ only at their ends get one vector if they are cut."""
    length = min(subject.info.max_window or _USUAL_DEFAULT, _USUAL_DEFAULT)
    texts = [_at_least(length) + ending for ending in _ENDINGS]
    raw = subject.post("/api/embed", {"input": texts}).get("embeddings") or [[], []]
    did = "refused" if not raw[0] else "kept whole" if _differ(*raw) else "cut without an error"
    try:
        fixed = subject.client.embed(EmbedRequest(subject.model, texts)).vectors
    except FATAL:
        raise
    except OllamaFixError as error:
        return Check(EMBEDDING_LIMIT, did, Repair.NOT_REPAIRED, str(error))
    repair = Repair.of(raw_ok=did == "kept whole", fixed_ok=_differ(*fixed))
    return Check(
        EMBEDDING_LIMIT, did, repair, f"Two texts that differ only after {length:,} tokens."
    )


def _differ(first: list[float], second: list[float]) -> bool:
    return any(abs(a - b) > 1e-5 for a, b in zip(first, second, strict=True))
