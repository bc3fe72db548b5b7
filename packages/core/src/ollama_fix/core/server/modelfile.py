"""Read the Modelfile and the parameters that `/api/show` prints."""

import re

from ollama_fix.core.types.jsonio import decode

# A value of several lines is quoted, so one of its lines is never taken for a command.
_COMMAND = re.compile(
    r'^([A-Z]+) (?:(?<=MESSAGE )\w+ |(?<=PARAMETER )\w+ )?(""".*?"""$|"[^"]*"$|[^\n]*)',
    re.MULTILINE | re.DOTALL,
)
_PARAMETER = re.compile(r"^(\w+) +(.*?) *$", re.MULTILINE)


def read_commands(modelfile: str, *texts: str) -> dict[str, str]:
    """The first value of each command. `texts` are known values, which may hold any quotes."""
    for text in texts:
        modelfile = modelfile.replace(f' """{text}"""\n', ' ""\n', 1)
    return dict(reversed(_COMMAND.findall(modelfile)))


def read_parameters(printed: str) -> list[tuple[str, object]]:
    """Go prints each value as a literal, which is JSON but for the rarest escapes."""
    return [(name, decode(value, value.strip('"'))) for name, value in _PARAMETER.findall(printed)]
