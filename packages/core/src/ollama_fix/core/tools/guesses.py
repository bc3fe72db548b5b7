"""Notice a call that acts on a guess at the result of an earlier call in the same reply.

A model that looks up an address and writes to it in one breath has made the address up. That
shows as an identifier which nothing in the request holds. Other values prove nothing, since a
model rightly words a text, converts a unit or formats a date by itself.
"""

import functools
import re
from collections.abc import Iterator, Sequence

from ollama_fix.core.tools.toolbox import Toolbox
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.messages import Message

_LONGEST_IDENTIFIER = 256
_ID_KEY = re.compile(r"(?:(?:^|[_.-])(?i:(?:[gu]u)?id)|(?<=[a-z])I[Dd])[sS]?$")
_NUMBER_KEY = re.compile(r"[a-z](?:[_-]n|N)umbers?$")
_PATH = re.compile(r"(?:~|\.{0,2}|[A-Za-z]:)[/\\]\S+|[\w./\\-]+[/\\][\w.-]*\.[A-Za-z]\w*")
_SHAPES = re.compile(
    r"""[^\s@]+@[^\s@]+                         # an e-mail address
      | [a-z]+://\S+                            # a URL
      | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
      | (?=.*[a-f])(?=.*\d)[0-9a-f]{7,}         # a hash
      | [a-z]+[_\#-]?\d{3,}[\w-]*               # a code, such as ORD-1042
      | \+\d[\d ()-]{6,}                        # a telephone number
      | [<\[{$]{1,2}\ ?[^\W\d][\w\ .'-]*[>\]}]{1,2} # a placeholder, such as <address>
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SCHEME = re.compile(r"^[a-z]+://(?:www\.)?")


class Batch:
    """The calls of one reply so far, and the request that they answer."""

    def __init__(self, messages: Sequence[Message], toolbox: Toolbox) -> None:
        self._messages, self._toolbox = messages, toolbox
        self._tools: set[str] = set()
        self._chosen: set[str] = set()  # a name that one call gives, a later one may use

    def add(self, name: str, arguments: Json) -> None:
        self._tools.add(name)
        self._chosen.update(text.casefold() for _, text in _values(arguments))

    def guess_in(self, name: str, arguments: Json) -> str | None:
        """The argument that holds a guess, if one does.

        Calls to one tool stand side by side, so it takes another tool to have a result to guess.
        """
        if not self._messages or self._tools <= {name}:
            return None
        identifiers = (item for item in _values(arguments) if _is_identifier(*item))
        return next((key for key, text in identifiers if not self._is_known(text)), None)

    def _is_known(self, identifier: str) -> bool:
        text = identifier.casefold()
        # A path is often put together from a working directory and a name.
        parts = re.split(r"[/\\]", text) if _PATH.fullmatch(text) else [_SCHEME.sub("", text)]
        return text in self._chosen or all(
            part in self._chosen or _occurs(part, self._request) for part in parts
        )

    @functools.cached_property
    def _request(self) -> str:
        said = [[message["content"], message.get("tool_calls")] for message in self._messages]
        offered = [[tool.description, tool.schema] for tool in self._toolbox.tools]
        return "\n\n\n".join(text for _, text in _values([said, offered])).casefold()


def _values(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Each string and whole number in `value` as text, with the key that it stands under."""
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _values(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _values(item, key)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield key, str(value).strip()


def _is_identifier(key: str, text: str) -> bool:
    if len(text) > _LONGEST_IDENTIFIER:
        return False
    counts_things = len(text) < 3  # as a page number does
    if _ID_KEY.search(key) or (_NUMBER_KEY.search(key) and not counts_things):
        return True
    return bool(_SHAPES.fullmatch(text) or _PATH.fullmatch(text))


def _occurs(identifier: str, request: str) -> bool:
    """Whether `request` holds it whole, however it is punctuated: 4521 is not in 45210."""
    characters = [char for char in identifier if char.isalnum()]
    if not characters:
        return True
    first, last = (r"\d" if char.isdigit() else "[a-z]" for char in (characters[0], characters[-1]))
    spelled = r"[\W_]{0,2}".join(characters)
    return bool(re.search(f"(?<!{first}){spelled}(?!{last})", request))
