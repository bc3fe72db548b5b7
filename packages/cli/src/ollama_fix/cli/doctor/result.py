"""One line of a diagnosis."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Repair(StrEnum):
    """Each but the last comes from a run, both without ollama-fix and through it."""

    NOT_NEEDED = "not needed"
    REPAIRED = "repaired"
    NOT_REPAIRED = "not repaired"
    UNTESTED = "untested"

    @classmethod
    def of(cls, *, raw_ok: bool, fixed_ok: bool) -> Repair:
        return cls.NOT_REPAIRED if not fixed_ok else cls.NOT_NEEDED if raw_ok else cls.REPAIRED


@dataclass(frozen=True)
class Check:
    name: str
    server: str
    """What the raw server did."""
    ollama_fix: Repair = Repair.UNTESTED
    advice: str = ""
    evidence: Any = None
