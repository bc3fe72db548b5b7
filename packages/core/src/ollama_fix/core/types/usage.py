"""What one generation cost the server."""

from collections.abc import Sequence
from dataclasses import dataclass

from ollama_fix.core.types.jsonio import Json


@dataclass(frozen=True, slots=True, eq=False)
class Usage:
    """Tokens, and nanoseconds."""

    read: int = 0
    written: int = 0
    cached: int | None = None
    read_time: int = 0
    write_time: int = 0
    load_time: int = 0
    total_time: int = 0
    estimated: bool = False
    """We hung up before the server's own counts came."""

    @classmethod
    def of(cls, closing: Json) -> Usage:
        """From the last line of a reply."""
        return cls(
            **{name: closing[key] for name, key in _FIELDS.items() if closing.get(key) is not None}
        )

    def put_in(self, closing: Json) -> Json:
        """That line with these counts. Like the server, this leaves out what is zero."""
        rest = {key: value for key, value in closing.items() if key not in _FIELDS.values()}
        counts = {key: value for name, key in _FIELDS.items() if (value := getattr(self, name))}
        return rest | counts | ({_FIELDS["cached"]: 0} if self.cached == 0 else {})


_FIELDS = {
    "read": "prompt_eval_count",
    "written": "eval_count",
    "cached": "prompt_eval_cached_count",
    "read_time": "prompt_eval_duration",
    "write_time": "eval_duration",
    "load_time": "load_duration",
    "total_time": "total_duration",
}


def of_one_reply(parts: Sequence[Usage], everything: Sequence[Usage]) -> Usage:
    """The tokens of a reply that was generated in `parts`, and the time that `everything` took.

    Agents take the tokens for the size of their context, so discarded attempts must not count.
    """
    return Usage(
        read=parts[0].read,
        written=sum(part.written for part in parts),
        cached=parts[0].cached,
        read_time=sum(part.read_time for part in parts),
        write_time=sum(part.write_time for part in parts),
        load_time=sum(counts.load_time for counts in everything),
        total_time=sum(counts.total_time for counts in everything),
        estimated=parts[0].estimated,
    )
