"""The table of markers. A new form is one row here and one case in tests/forms.py.

A call is a body inside any number of wrappers. A body is JSON, a Python call, or a head that
names the tool followed by its arguments. Any body may stand in any wrapper, since models mix them.
"""

import re
from dataclasses import dataclass
from re import compile as pattern

type Marker = str | re.Pattern[str]
"""Literal text, or a pattern of bounded length whose first character is literal."""


@dataclass(frozen=True)
class Wrapper:
    """Markers around one or more calls, such as `<tool_call>` and `</tool_call>`."""

    name: str
    opener: Marker
    closer: Marker | None = None
    loose: bool = False
    """The tag has other uses, so what is not a good call inside it is plain text."""
    section: bool = False
    """Each call inside has a wrapper of its own."""
    item: Marker | None = None
    """How each call of a list starts, where that lets reading go on after a broken one."""


@dataclass(frozen=True)
class ArgumentTags:
    """Markers around one argument. `opener` captures `key`, and may capture a declared `type`."""

    opener: re.Pattern[str]
    closer: Marker
    value_opener: str = ""
    own_line: bool = False
    """One newline at each end of the value belongs to the markup."""
    escaped_keys: bool = False
    """Keys are written with XML entities."""
    distinctive: bool = False
    """No file holds these tags, so an opener ends the value before it even in mid-line."""


@dataclass(frozen=True)
class Head:
    """Markup that captures the tool's `name`, before JSON or tagged arguments."""

    name: str
    opener: re.Pattern[str]
    closer: Marker | None = None
    tags: ArgumentTags | None = None
    standalone: bool = True
    """It is call markup by itself. Otherwise it needs a wrapper, or to be the whole answer."""
    bare_values: bool = False


@dataclass(frozen=True)
class ThinkingTags:
    name: str
    opener: Marker
    closer: Marker
    repeats: bool = False
    """Several blocks may follow one another, and the closer means nothing without its opener."""
    needs_closer: bool = False
    """The opener is an ordinary word, and opens thinking only if the closer comes."""


@dataclass(frozen=True)
class Frame:
    """Markers around the answer itself, which are dropped."""

    opener: Marker
    closer: Marker
    needs_opener: bool = False
    literal: bool = False
    """Nothing inside is a call."""
    to_user: bool = False
    """A call inside counts only if it is all that the frame holds."""


type Dialect = Wrapper | Head | ThinkingTags | Frame

_NAME = r"(?P<name>[\w./-]{1,128})"
# For a name whose end is marked. One with a space in it counts only if such a tool is offered.
_ANY_NAME = r"(?P<name>[\w./:@-](?:[\w./:@ -]{0,126}?[\w./:@-])??)"
_QUOTED_NAME = r"""["']?(?P<name>[^\s"'<>](?:[^\n"'<>]{0,126}?[^\s"'<>])??)["']?"""
_KEY = r"""["']?(?P<key>[^\n"'<>]{1,128})["']?"""
_EQUALS = r"(?: ?= ?| name ?= ?)"
_SPACE = r"\s{0,32}"
_PREFIX = r"(?:\w{1,16}:)?"
_CALL_WORD = (
    r"(?i:(?:tool|function|func|fn)s?[_ -]?(?:call|use|request|invocation|code)s?"
    r"|(?:call|use|invoke)[_-]?(?:tool|function))"
)
_LABEL = r'(?: (?:id|index|type)="[^"<>\n]{0,64}")?'
_TOOL_WORD = r"(?i:(?:tool|function)s?)"
_BAR = "[｜|¦ǀ‖∣∥⎮⏐│┃❘❙❚丨︱︳￨]"  # a model that misses DeepSeek's token writes a look-alike
_DSML = rf" ?{_BAR}{{1,2}} ?DSML ?{_BAR}{{1,2}} ?"
_SEP = rf"<{_BAR}tool[▁_]sep{_BAR}>"
_START = r"<(?:\|start\|>assistant<)?\|channel\|>"
_HEADER = r"(?:[ \w]|<\|channel\|>|<\|constrain\|>){0,48}"
# gpt-oss sometimes writes two recipients, and means the last. Glimmer's self and user are no tools.
_RECIPIENT = rf"to=(?:[\w.]{{1,128}}{_HEADER} to=)?(?!(?:self|user)<){_NAME}{_HEADER}<\|message\|>"
_GLIMMER = r"<\|start\|>assistant"
_GLIMMER_END = pattern(r"<\|eo[mt]\|>")
_GLIMMER_THOUGHT_END = pattern(rf"{_GLIMMER_END.pattern}|(?={_GLIMMER} to=)")
_GLIMMER_TOOL = r"to=[\w./:-]{1,128}<\|message\|>\s{0,4}"
_END = pattern(r"<\|(?:end|return)\|>")

_PARAMETER = ArgumentTags(
    pattern(rf"<param(?:eter)?{_EQUALS}{_KEY}>"), pattern(r"</param(?:eter)?>"), own_line=True
)
_INVOKE_PARAMETER = ArgumentTags(
    pattern(rf'<{_PREFIX}parameter{_EQUALS}{_KEY}(?: string="(?P<type>true|false)")?>'),
    pattern(rf"</{_PREFIX}parameter>"),
)
_DSML_PARAMETER = ArgumentTags(
    pattern(rf'<{_DSML}parameter name={_KEY}(?: string="(?P<type>true|false)")?>'),
    pattern(rf"</{_DSML}parameter>"),
)
_KIMI_ARGUMENT = ArgumentTags(
    pattern(rf'<\|open\|>argument key={_KEY}(?: type="(?P<type>\w{{1,16}})")?<\|sep\|>'),
    "<|close|>argument<|sep|>",
    escaped_keys=True,
)
_GLM_ARGUMENT = ArgumentTags(
    pattern(  # either of the key's tags may be missing
        r"(?:<arg_key>|(?=[^<>]{1,128}</arg_key>))"
        r"(?P<key>(?:[^<]|<(?!/?arg_)){1,128}(?=</arg_key>)|[\w.-]{1,128})"
        r"(?:</arg_key>|(?=\s{0,4}<arg_value>))"
    ),
    "</arg_value>",
    "<arg_value>",
    distinctive=True,
)

BUILT_IN: tuple[Dialect, ...] = (
    Wrapper("hermes", "<tool_call>", "</tool_call>"),
    Wrapper("minimax", "<minimax:tool_call>", "</minimax:tool_call>"),
    Wrapper(
        "tag", pattern(f"<{_PREFIX}{_CALL_WORD}{_LABEL}>"), pattern(f"</{_PREFIX}{_CALL_WORD}>")
    ),
    Wrapper("tag", pattern(f"<{_TOOL_WORD}>"), pattern(f"</{_TOOL_WORD}>"), loose=True),
    Wrapper("tag", pattern(rf'<{_CALL_WORD} (?=\{{")'), ">"),
    Wrapper(
        "glimmer",
        pattern(f"{_GLIMMER} {_GLIMMER_TOOL}<atem:function_calls>"),
        "</atem:function_calls>",
    ),
    Wrapper("mistral", "[TOOL_CALLS]"),
    Wrapper("tag", pattern(rf"\[{_CALL_WORD}\]"), pattern(rf"\[(?:/|END_){_CALL_WORD}\]")),
    Wrapper("llama", "<|python_tag|>"),
    Wrapper("llama", "<|python_start|>", "<|python_end|>"),
    Wrapper("granite-phi", pattern(rf"<\|{_CALL_WORD}\|>"), pattern(rf"<\|/{_CALL_WORD}\|>")),
    Wrapper("lfm2", "<|tool_call_start|>", "<|tool_call_end|>"),
    Wrapper("gemma", "<|tool_call>", "<tool_call|>"),
    Wrapper("functiongemma", "<start_function_call>", "<end_function_call>"),
    Wrapper(
        "cohere", "<|START_ACTION|>", "<|END_ACTION|>", item=pattern(r'\{\s{0,32}"tool_call_id"')
    ),
    Wrapper("kimi", "<|tool_call_begin|>", "<|tool_call_end|>"),
    Wrapper(
        "kimi",
        pattern(r"<\|tool_calls?_section_begin\|>"),
        pattern(r"<\|tool_calls?_section_end\|>"),
    ),
    Wrapper("kimi", "<|open|>tools<|sep|>", "<|close|>tools<|sep|>"),
    Wrapper(
        "deepseek",
        pattern(f"<{_BAR}tool[▁_]calls[▁_]begin{_BAR}>"),
        pattern(f"<{_BAR}tool[▁_]calls[▁_]end{_BAR}>"),
        section=True,
    ),
    Wrapper(
        "deepseek",
        pattern(f"<{_BAR}tool[▁_]call[▁_]begin{_BAR}>"),
        pattern(f"<{_BAR}tool[▁_]call[▁_]end{_BAR}>"),
    ),
    Wrapper(
        "dsml",
        pattern(rf"<{_DSML}(?:function_|tool_)?calls>"),
        pattern(rf"</{_DSML}(?:function_|tool_)?calls>"),
    ),
    Head("qwen-xml", pattern(f"<function{_EQUALS}{_QUOTED_NAME} ?/?>"), "</function>", _PARAMETER),
    Head("llama", pattern(rf'<function={_NAME}(?=\{{")'), "</function>"),
    Head(
        "invoke",
        pattern(f"<{_PREFIX}invoke{_EQUALS}{_QUOTED_NAME} ?/?>"),
        pattern(f"</{_PREFIX}invoke>"),
        _INVOKE_PARAMETER,
    ),
    Head(  # the token that ends a header strays into the name
        "glimmer",
        pattern(r'<atem:invoke name="(?P<name>(?:[\w./:-]|<\|message\|>){1,128})(?:">|(?=<atem:))'),
        "</atem:invoke>",
        _INVOKE_PARAMETER,
    ),
    Head(
        "named-tag",
        pattern(f"<(?:{_CALL_WORD}|tool){_EQUALS}{_QUOTED_NAME}>"),
        pattern(f"</(?:{_CALL_WORD}|tool)>"),
        _PARAMETER,
    ),
    Head(
        "dsml",
        pattern(f"<{_DSML}invoke name={_QUOTED_NAME} ?/?>"),
        pattern(f"</{_DSML}invoke>"),
        _DSML_PARAMETER,
    ),
    Head(
        "kimi",
        pattern(rf'<\|open\|>call tool={_QUOTED_NAME}(?: index="\d{{1,9}}")?<\|sep\|>'),
        "<|close|>call<|sep|>",
        _KIMI_ARGUMENT,
    ),
    Head("harmony", pattern(rf"{_START}\w{{1,16}} {_RECIPIENT}")),
    Head("harmony", pattern(rf"<\|start\|>assistant {_RECIPIENT}")),
    Head("harmony", pattern(_RECIPIENT), standalone=False),
    Head(
        "deepseek",
        pattern(rf"function{_SEP}{_SPACE}{_ANY_NAME}(?= {{0,8}}[\r\n{{`])"),
        standalone=False,
    ),
    Head("deepseek", pattern(f"{_ANY_NAME}{_SPACE}{_SEP}"), standalone=False),
    Head(
        "kimi",
        pattern(rf"{_NAME}(?::\d{{1,9}})?{_SPACE}<\|tool_call_argument_begin\|>"),
        standalone=False,
    ),
    Head("kimi", pattern(rf"{_NAME}:\d{{1,9}}(?={_SPACE}\{{)"), standalone=False),
    Head(
        "mistral", pattern(rf"{_ANY_NAME} ?(?:\[CALL_ID\][\w-]{{1,64}})?\[ARGS\]"), standalone=False
    ),
    Head("gemma", pattern(rf"call: ?{_ANY_NAME} ?(?=\{{)"), standalone=False, bare_values=True),
    Head(
        "glm",
        pattern(rf"{_ANY_NAME}(?={_SPACE}(?:<arg_key>|</tool_call>)|\s[^<>\s]{{1,128}}</arg_key>)"),
        tags=_GLM_ARGUMENT,
        standalone=False,
    ),
    Head(  # Qwen's XML with a damaged first tag, as in <read_file>
        "qwen-xml",
        pattern(rf"(?:<|<function>|function=){_NAME}>?(?={_SPACE}(?:<parameter=|</function>))"),
        pattern(r"</(?!tool_call>|parameter>)[\w./-]{1,128}>"),
        _PARAMETER,
        standalone=False,
    ),
    Head("bracketed", pattern(rf"\[(?:tool: ?)?{_NAME}\](?={_SPACE}\{{)"), standalone=False),
    Head("name-json", pattern(rf"{_NAME}(?={_SPACE}\{{)"), standalone=False),
    ThinkingTags("think", pattern("<(?i:think)>"), pattern("</(?i:think)>")),
    ThinkingTags(
        "thinking",
        pattern(r"<(?i:thinking|thought|reasoning|\w{1,16}:think)>"),
        pattern(r"</(?i:thinking|thought|reasoning|\w{1,16}:think)>"),
    ),
    ThinkingTags("mistral", "[THINK]", "[/THINK]"),
    ThinkingTags("gemma", "<|channel>thought", "<channel|>", repeats=True),
    ThinkingTags("gemma", "<|channel>", "<channel|>", repeats=True),
    ThinkingTags("gemma", "thought\n", "<channel|>", needs_closer=True),
    ThinkingTags("glimmer", "to=self<|message|>", _GLIMMER_THOUGHT_END, repeats=True),
    ThinkingTags(
        "glimmer", "<|start|>assistant to=self<|message|>", _GLIMMER_THOUGHT_END, repeats=True
    ),
    ThinkingTags("cohere", "<|START_THINKING|>", "<|END_THINKING|>"),
    ThinkingTags("kimi", "◁think▷", "◁/think▷"),
    ThinkingTags("kimi", "<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ThinkingTags("openthoughts", "<|begin_of_thought|>", "<|end_of_thought|>"),
    ThinkingTags("harmony", pattern(rf"{_START}analysis<\|message\|>"), _END, repeats=True),
    Frame(pattern(rf"{_START}(?!final|analysis)\w{{1,16}}<\|message\|>"), _END, needs_opener=True),
    Frame(
        pattern(rf"{_START}final(?: ?<\|constrain\|>\w{{1,16}})?<\|message\|>"),
        _END,
        needs_opener=True,
        literal=True,
    ),
    Frame(
        pattern(rf"{_GLIMMER}(?: to=user)?<\|message\|>"),
        _GLIMMER_END,
        needs_opener=True,
        to_user=True,
    ),
    Frame("to=user<|message|>", _GLIMMER_END, needs_opener=True, to_user=True),
    Frame(pattern(r"<\|message\|>\s{0,4}(?=<atem:)"), _GLIMMER_END, needs_opener=True),
    Frame(pattern(f"{_GLIMMER_TOOL}(?=<atem:)"), _GLIMMER_END, needs_opener=True),
    Frame("<|open|>response<|sep|>", pattern(r"<\|close\|>(?:response|message)<\|sep\|>")),
    Frame(pattern(r"<\|START_(?:RESPONSE|TEXT)\|>"), pattern(r"<\|END_(?:RESPONSE|TEXT)\|>")),
)

END_OF_TURN: tuple[Marker, ...] = (
    pattern(
        r"<\|(?:call|end|END_OF_TURN_TOKEN|eom_id|eot_id|eom|eot|im_end|endoftext|end_of_text|observation)\|>"
    ),
    "<|tool_response>",
    "<start_function_response>",
    "<end_of_turn>",
    pattern(f"<{_BAR}end[▁_]of[▁_]sentence{_BAR}>"),
    "</s>",
)
"""Tokens that are dropped when they trail a call."""

BARE_STARTS = ("call:", "functions.", "function<", "to=")
"""How a head without a wrapper can begin, apart from the name of a tool."""

GEMMA_CHANNEL = "thought"
"""What is left of Gemma's empty thinking once its markers are erased."""

LAGUNA_CALL = Wrapper("laguna", "<user>", "</user>", loose=True)
COHERE_TURN = Frame("<|START_TEXT|>", "<|END_OF_TURN_TOKEN|>")
"""These two would misread other models' prose, so only their own parsers' rows name them."""
