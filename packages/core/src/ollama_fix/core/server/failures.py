"""Tell the server's errors apart, and name them."""

import re
from enum import Enum, auto

from ollama_fix.core.types import errors, jsonio


class Cause(Enum):
    OVERFLOW = auto()
    MEMORY = auto()
    NO_TOOLS = auto()
    NO_THINKING = auto()
    NO_LEVELS = auto()
    NO_RAW = auto()
    NO_RENDER = auto()
    PARSER = auto()
    TEMPLATE = auto()
    CRASH = auto()
    BUSY = auto()
    OTHER = auto()


# The first match wins. Parser errors lead, because they can quote anything that the model wrote.
_CAUSES = {
    Cause.PARSER: r"error parsing tool call|XML syntax error|invalid tool call arguments"
    r"|failed to parse (?:JSON|XML|tool|input at)|tool '.*' not found|expected element type"
    r"|does not match the expected .*format|incomplete GLM|mismatched arg_key|empty function name",
    Cause.TEMPLATE: r"Jinja|generate parser for this template|While executing \w+ at line"
    r"|^template: .* executing |no user query found|message cannot contain images",
    Cause.OVERFLOW: r"exceeds? (?:the |maximum )(?:available )?context|exceed_context_size|longer "
    r"than the context length|input length \(\d+ tokens\) exceeds|prompt (?:is )?too long",
    # Every failed load says that the process has terminated, so that alone is not memory.
    Cause.MEMORY: r"requires more \w+ memory|memory layout cannot|out.?of.?(?:device.?)?memory"
    r"|(?:cuda|hip)Malloc failed|(?:failed|unable) to allocate|allocation failed"
    r"|(?:not enough|insufficient) memory",
    Cause.NO_TOOLS: r"does not support tools",
    Cause.NO_THINKING: r"does not support thinking",
    Cause.NO_LEVELS: r"think value",
    Cause.CRASH: r"unexpectedly stopped|encountered while running|process has terminated"
    r"|unexpected server status|unmarshalling llama-server|health unmarshal",
    Cause.BUSY: r"server busy",
}
_PARSER_WORDS = re.compile(
    r"pars|tool|argument|function|XML|ATEM|Glimmer|unterminated|invalid (?:character|format$)"
    r"|expected|^EOF$"
)
# llama-server quotes the template before it gives the reason, at times inside a JSON string.
_TEMPLATES_SOURCE = re.compile(r"\A.*While executing .*?\^(?:\n|\\n)(?:Error: )?", re.DOTALL)


class RefusalError(Exception):
    """An error from the server, before it is cured or named."""

    def __init__(self, status: int, message: str, cause: Cause | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        matches = (
            cause for cause, text in _CAUSES.items() if re.search(text, message[:4096], re.I)
        )
        self.cause = cause or next(matches, Cause.BUSY if status in (429, 503) else Cause.OTHER)

    @classmethod
    def read(cls, status: int, body: bytes) -> RefusalError:
        """From an error body, or from an error line in a stream."""
        answer = jsonio.decode_object(body) or {}
        error = answer.get("error") or re.sub(
            r"<[^<>]*>", " ", body[:4096].decode(errors="replace")
        )
        message = error if isinstance(error, str) else jsonio.dumps(error)
        if answer.get("signin_url"):
            message += f" (sign in at {answer['signin_url']})"
        if status == 200:
            status = answer["status"] if isinstance(answer.get("status"), int) else 500
        return cls(status, message)

    def number(self, name: str) -> int:
        """A count that a newer server gives with an overflow, or 0."""
        found = re.search(rf"{name}\W+(\d{{1,9}})", self.message)
        return int(found[1]) if found else 0

    @property
    def is_about_the_request(self) -> bool:
        """As opposed to the model's absence, the caller's rights, or the server's health."""
        causes = (Cause.OTHER, Cause.PARSER, Cause.TEMPLATE)
        return self.cause in causes and self.status in (400, 422, 500)

    @property
    def is_missing_model(self) -> bool:
        return self.status == 404 and bool(re.search(r"model.*not found", self.summary))

    @property
    def may_be_a_parsers(self) -> bool:
        """Built-in parsers have some forty messages, and no prefix that they share."""
        unexplained = self.cause is Cause.OTHER and self.status == 500
        words = _PARSER_WORDS.search(self.summary) and "template" not in self.summary
        return self.cause is Cause.PARSER or bool(unexplained and words)

    @property
    def summary(self) -> str:
        """The message, short and safe to print."""
        words = " ".join(_TEMPLATES_SOURCE.sub("", self.message[:4096]).split())[:300]
        return "".join(char for char in words if char.isprintable())

    def named(self, model: str, host: str) -> errors.OllamaFixError:
        said = f"Ollama at {host} answered {self.status}: {self.summary or 'no message'}."
        if self.is_missing_model:
            return errors.ModelNotFoundError(
                f"The model {model!r} was not found on {host}. Run: ollama pull {model}"
            )
        if self.cause is Cause.TEMPLATE:
            return errors.InvalidRequestError(
                f"The chat template of {model!r} refuses this request: {self.summary.rstrip('.')}. "
                "Change what it names, or use a model with another template."
            )
        if re.match(r'option ".*" must be', self.summary):  # the server blames itself
            return errors.InvalidRequestError(f"{said} Correct the request.")
        if self.status in (400, 413, 422):
            return errors.InvalidRequestError(f"{said} Correct the request.", status=self.status)
        if self.status in (401, 403):
            cure = "Pass the key in an Authorization header (OLLAMA_API_KEY needs https)."
        elif self.status in (404, 405):
            cure = "Check that the URL is the root of an Ollama server."
        elif self.cause is Cause.BUSY:
            cure = "Send fewer requests at once, or raise OLLAMA_MAX_QUEUE."
        else:
            cure = "See the log of the server, or of the gateway before it."
        error = errors.ServerError(f"{said} {cure}", status=self.status)
        error.retryable = self.status >= 500 or self.status == 429
        return error
