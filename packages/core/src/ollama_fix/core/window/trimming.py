"""Drop the oldest turns of a history, for `on_overflow="drop_oldest"`."""

from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.window.estimate import size_of_messages


def drop_oldest(messages: list[Json], excess: float) -> list[Json]:
    """Remove messages of at least `excess` weight, where possible.

    System messages, the current question and the latest step stay. Earlier turns go whole, from
    question to answer, and steps of the current turn go with their results.
    """
    question = max((i for i, m in enumerate(messages) if m["role"] == "user"), default=-1)
    groups: list[list[int]] = []
    for index, message in enumerate(messages):
        role = message["role"]
        if role == "system" or index == question:
            continue
        starts = role == "user" if index < question else role != "tool"
        if starts or not groups or groups[-1][-1] < question < index:
            groups.append([])
        groups[-1].append(index)
    if groups and groups[-1][0] > question:
        groups.pop()
    dropped: set[int] = set()
    for group in groups:
        dropped.update(group)
        excess -= size_of_messages([messages[index] for index in group]).tokens(1)
        if excess <= 0:
            break
    return [message for index, message in enumerate(messages) if index not in dropped]
