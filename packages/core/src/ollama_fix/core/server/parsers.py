"""What stands between a model and us: the server's parsers, as a table."""

from dataclasses import dataclass, replace

from ollama_fix.core.text import dialects, forms


@dataclass(frozen=True)
class Parser:
    """The defaults describe a built-in parser."""

    form: forms.Form | None = None
    """How its models write a call. None leaves that to the template."""
    thinking: tuple[str, str] = ("<think>\n", "\n</think>\n\n")
    answer: str = ""
    """The marker before an answer. A parser that has one returns nothing but text in it."""
    preamble: str = ""
    """The marker before text that leads to a call."""
    always_on: bool = True
    """It takes calls out of the text even when no tools are sent."""
    ends_at_call: bool = False
    """Nothing that follows a call is delivered."""
    constrains: bool = False
    """Once the model writes the call tag, even in thinking, a grammar allows only calls."""
    swallows: bool = True
    """It can drop text without an error, which then shows only in the token count."""
    raises: bool = True
    """A call that it cannot read ends the reply with an error."""
    discards_thinking: bool = False
    """With thinking off, it drops what the model thinks anyway."""
    leaves_no_call: bool = False
    """Call markup in the answer that it returns is text."""
    ends_values: bool = False
    """It ends a value at a closing tag inside it, or at the end of the reply, with no error."""
    own_markup: tuple[dialects.Dialect, ...] = ()
    known: bool = True
    """We can read its model's raw text."""


GENERIC = Parser(always_on=False, ends_at_call=True)
"""Ollama's parser for Go templates. It alone can deliver a wrong call and leave no trace."""
NATIVE = Parser(always_on=False, ends_at_call=True, constrains=True, swallows=False)
"""llama-server's parser for a model's own Jinja template."""
CLOUD = Parser(always_on=False, swallows=False, known=False)
HIDDEN = replace(GENERIC, known=False)

_HERMES, _XML = Parser(forms.JsonForm()), Parser(forms.qwen_xml)
_GLM = Parser(forms.glm, ("<think>", "</think>"), ends_values=True)
_LAGUNA = replace(_GLM, discards_thinking=True, own_markup=(dialects.LAGUNA_CALL,))
HARMONY = Parser(
    forms.harmony,
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant"),
    answer="<|channel|>final<|message|>",
    preamble="<|channel|>commentary<|message|>",
    leaves_no_call=True,
)
# By the start of their names. The first match wins.
_BUILT_IN = {
    "qwen3-coder": _XML,
    "qwen3.": _XML,
    "ornith": _XML,
    "nemotron": _XML,
    "qwen3": _HERMES,
    "glm": _GLM,
    "laguna": _LAGUNA,
    "poolside": _LAGUNA,
    "harmony": HARMONY,
    "ministral": Parser(forms.mistral, ("[THINK]", "[/THINK]")),
    "gemma4": Parser(
        forms.gemma,
        ("<|channel>thought\n", "<channel|>"),
        raises=False,
        discards_thinking=True,
        ends_values=True,
    ),
    "functiongemma": Parser(forms.function_gemma, raises=False, ends_values=True),
    "deepseek3": Parser(forms.deepseek, raises=False),
    "cogito": Parser(forms.deepseek, raises=False),
    "lfm2": Parser(forms.lfm2, raises=False),
    "olmo3": Parser(forms.olmo),
    "cohere": Parser(
        forms.cohere,
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        answer="<|START_TEXT|>",
        preamble="<|START_TEXT|>",
        own_markup=(dialects.COHERE_TURN,),
    ),
    "glimmer": Parser(
        forms.glimmer,
        (" to=self<|message|>", "<|eom|><|start|>assistant"),
        answer=" to=user<|message|>",
        preamble=" to=user<|message|>",
        leaves_no_call=True,
        discards_thinking=True,
    ),
}


def built_in(name: str) -> Parser:
    unknown = Parser(forms.JsonForm(), discards_thinking=True, known=False)
    return next((row for start, row in _BUILT_IN.items() if name.startswith(start)), unknown)
