r"""Write a regular expression in the few forms that llama-server can turn into a grammar.

It refuses a pattern without anchors, turns the whole grammar off in silence for an escape such as
`\d`, and never answers after a stray `}`. It also matches the JSON text of a string, and not its
value, so a rewritten pattern must not let a bare quote or line break through.
"""

import re
from itertools import pairwise

MOST_REPEATS = 1999

_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)"
_REPEAT = r"[*+?]|\{(?:\d+,?\d*|,\d+)\}"
_TOKEN = re.compile(
    rf"(?P<set>\[\^?(?:\\.|[^\]\\])+\])|(?P<open>\((?:\?(?::|P?<\w+>|<?[=!])?)?)"
    rf"|(?P<repeat>{_REPEAT})[?+]?|{_ESCAPE}|.",
    re.DOTALL,
)
_MEMBER = re.compile(rf"{_ESCAPE}|.", re.DOTALL)
_TAKEN_IN_A_SET = re.compile(r'[^\\]|\\(?:[][\\"nrt]|[xu]\w+)', re.DOTALL)
_TAKEN_ELSEWHERE = re.compile(r'[^\\^$\]{}]|\\(?:[][\\"nrt^$.()|{}*+?]|[xu]\w+)', re.DOTALL)
# Python and Pydantic take any letter for `\w`. The answer is checked against the original.
_SETS = {"d": "0-9", "w": r"0-9A-Za-z_\u00C0-\u1FFF\u3040-\uD7FF", "s": " "}
_NOT_BARE = r'"\\\x00-\x1F'
_WRITTEN = {'"': '"', "\\": r"\\", "\n": "n", "\t": "t", "\r": "r"}  # after a backslash, in JSON
_ANYTHING = rf'([^{_NOT_BARE}]|[\\]["\\nrt])*'


class _UnwritableError(Exception):
    pass


def pattern_for_grammar(pattern: str) -> str | None:
    """The pattern itself if the server takes it, and None if it cannot be written for it."""
    tokens = list(_TOKEN.finditer(pattern))
    if _is_taken(tokens):
        return pattern
    try:
        re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
        return f"^({'|'.join(map(_branch, _branches(tokens)))})$"
    except _UnwritableError, re.error, RecursionError, OverflowError:
        return None


def _is_taken(tokens: list[re.Match[str]]) -> bool:
    if len(tokens) < 2 or (tokens[0][0], tokens[-1][0]) != ("^", "$"):
        return False
    for before, token in pairwise(tokens[:-1]):
        if token["set"]:
            taken = all(map(_TAKEN_IN_A_SET.fullmatch, _MEMBER.findall(token[0][1:-1])))
        elif token["repeat"]:  # it would repeat only the last byte of a wider character
            repeatable = before["set"] or (before[0].isascii() and before[0] not in "^(|")
            taken = bool(repeatable) and max(_bounds(token[0]), default=0) <= MOST_REPEATS
        elif token["open"]:  # it skips what a named group holds
            taken = not token[0].endswith((">", "?"))
        else:
            taken = bool(_TAKEN_ELSEWHERE.fullmatch(token[0]))
        if not taken:
            return False
    return True


def _bounds(repeat: str) -> list[int]:
    return [int(digits[:10]) for digits in re.findall(r"\d+", repeat)]


def _branches(tokens: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    branches: list[list[re.Match[str]]] = [[]]
    depth = 0
    for token in tokens:
        depth += bool(token["open"]) - (token[0] == ")")
        if token[0] == "|" and not depth:
            branches.append([])
        else:
            branches[-1].append(token)
    return branches


def _branch(tokens: list[re.Match[str]]) -> str:
    """Where it has no anchor, any text may stand."""
    starts = bool(tokens) and tokens[0][0] in ("^", r"\A")
    ends = bool(tokens) and tokens[-1][0] in ("$", r"\Z")
    inside = "".join(map(_token, tokens[starts : len(tokens) - ends]))
    return _ANYTHING * (not starts) + inside + _ANYTHING * (not ends)


def _token(token: re.Match[str]) -> str:
    text = token[0]
    if repeat := token["repeat"]:
        bounds = _bounds(repeat)
        if max(bounds, default=0) <= MOST_REPEATS:
            return repeat
        return f"{{{min(bounds[0], MOST_REPEATS) * (repeat[1] != ',')},}}"
    if text in ("^", "$") or (token["open"] and text.endswith(("?", "=", "!"))):
        raise _UnwritableError
    if token["open"] or text in (")", "|"):
        return text[0]
    if text.isascii() and (text.isalnum() or text in " -_/:@,"):
        return text
    if token["set"]:
        negated = text.startswith("[^")
        return _set(text, _MEMBER.findall(text[1 + negated : -1]), negated=negated)
    if text == "." or text in (r"\D", r"\W", r"\S"):
        return _set(text, [] if text == "." else [text.lower()], negated=True)
    return _set(text, [text], negated=False)


def _set(source: str, members: list[str], *, negated: bool) -> str:
    """One character: as itself, or in the form that JSON gives to a quote or a line break."""
    escapes = "".join(form for char, form in _WRITTEN.items() if re.fullmatch(source, char))
    if not negated and {r"\s", r"\S"} <= set(members):
        members, negated = [], True
    inside = "".join(
        "-" if member == "-" and 0 < at < len(members) - 1 else _member(member)
        for at, member in enumerate(members)
        if negated or _character(member) not in _WRITTEN
    )
    bare = f"[^{inside}{_NOT_BARE}]" if negated else f"[{inside}]" * bool(inside)
    escaped = rf"[\\][{escapes}]" * bool(escapes)
    return f"({bare}|{escaped})" if bare and escaped else bare or f"({escaped})"


def _character(member: str) -> str:
    if member[1:2] in ("x", "u") and member[2:]:
        return chr(int(member[2:], 16))
    return {r"\n": "\n", r"\t": "\t", r"\r": "\r"}.get(member, member[-1])


def _member(member: str) -> str:
    if member[1:] in _SETS:
        return _SETS[member[1:]]
    if member[1:].isalnum() and member[1] not in "xunrt":  # a boundary, a reference or a property
        raise _UnwritableError
    char = _character(member)
    return char if char.isalnum() or not char.isascii() else rf"\x{ord(char):02X}"
