"""Drop the oldest turns of a history, for `on_overflow="drop_oldest"`."""

from ollama_fix.core.types.messages import Message
from ollama_fix.core.window.estimate import size_of_messages


def excess_weight(weight: int, tokens: int, window: int) -> int:
    """What has to go to leave an eighth of the window free.

    It rises in coarse steps, so that a chat's next turns start at the same message, and the server
    need not read them anew.
    """
    eighth = max(weight * window // (8 * max(tokens, 1)), 1)
    step = 1 << eighth.bit_length() - 1
    return -((7 * eighth - weight) // step) * step


def drop_oldest(messages: list[Message], excess: float) -> list[Message]:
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
