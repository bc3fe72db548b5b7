"""What counts as a call, and as thinking."""

import pytest

from ollama_fix.core import (
    InvalidRequestError,
    Kind,
    ThinkingTags,
    Wrapper,
    parse_reply,
    register_dialect,
)
from ollama_fix.core.text import grammar
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.scanner import Scanner
from ollama_fix.core.tools.judge import Judge
from ollama_fix.core.tools.toolbox import Toolbox
from tests.forms import MARKED
from tests.support.scanning import scan
from tests.support.tools import OBAN, TOOLS, bare, calls_of, hermes, tool

CALL, INLINE = hermes(), hermes().replace("\n", "")
XML = "<function=tides>\n<parameter=harbour>\nOban\n</parameter>\n</function>"
GEMMA = MARKED["gemma"]([OBAN])
CODE = [
    "parts = data.split(b'x</think>')",
    'parts = re.split(rf"{x}</think>\\s*", text)',
    "end = b'x</think>'\nprint(end)",
    "text.replace(/^.*</think>/s, '')",
    "sed -e s/x</think>//g",
    "END=</think>\necho $END",
]
ATEM = MARKED["glimmer"]([OBAN]).partition("<|message|>")[2]


@pytest.mark.parametrize(
    "text",
    [
        f'The log says "{INLINE}" twice.',
        f"The log says “{INLINE}”.",
        f"Write '{INLINE}'.",
        f'He wrote "<tool_call>\n{XML}\n</tool_call>" there.',
        f"> It said {INLINE}\n> and more.",
        f"> It said {INLINE} and more.",
        f'It says: "Hello,\nplease {INLINE} thanks".',
        f"It said 'error in {INLINE} at line 3'.",
        f"例如「{INLINE}」です。",
        f"Er schrieb »{INLINE}« und „{INLINE}“.",
        f"It’s ‘the log’s {INLINE}’.",
        f'He said "try {INLINE} and "more" too".',
        f"Write <code>{INLINE}</code>.",
        f"<pre class='x'>\n\n{CALL}\n</pre>",
        f"A stray ` and `{INLINE}`.",
        f"```python\nprint(1)\nUse `{INLINE}`.",
        f"Title\n~~~~~\n\n```\n{CALL}\n```",
        f'"""\n{CALL}\n"""',
        "`<function=tides><parameter=harbour>` is how it starts.",
        "Between <tool_call></tool_call> tags.",
        f"- > {INLINE}",
        f"Example:\n\t{INLINE}",
        f"`see {INLINE} here`",
        f"Like this: ```xml\n\n{CALL}\n```",
        f"```markdown\n```sh\nls\n```\n{CALL}\n```",
        f"```bash\n{bare()}\n```",
        f"`{bare()}`",
        f"    {bare()}",
        '```python\ntides(harbour="Oban")\n```',
        '[tides("Oban")]',
        '[tides(harbour=open("x").read())]',
        f'{{"example": {bare()}}}',
        f'{{"note": "use {XML.replace(chr(10), "")}"}}',
        f"[{bare()}, 3]",
        f"[{bare()}, {bare('unknown')}]",
        bare(days=3),
        bare("Tides", days=3),
        bare("tide"),
        '{"name": "tides"}',
        f"<tool_response>{bare()}</tool_response>",
        "<tools>tides</tools>",
        f"Write <tool_call>{bare()} to call it.",
        "The opener is <function=tides>",
        "The stop token is <|end|>",
        f"prompt = f'{INLINE}'",
        "Put <tool_call> and then the name</tool_call> there.",
        '[TOOL_CALLS] comes before tides[ARGS]{"harbour": "Oban"} in a reply.',
        "<user>tides<arg_key>harbour</arg_key><arg_value>Oban</arg_value></user>",
    ],
)
def test_text_stays_text(text):
    assert scan(text, TOOLS, range(len(text))) == (text, "", [])


@pytest.mark.parametrize(
    ("text", "content"),
    [
        (f'A 5" nail.{CALL}', 'A 5" nail.'),
        (f"A stray ` tick.\n{CALL}", "A stray ` tick."),
        (f"Use `x` and ``a`b``. {CALL}", "Use `x` and ``a`b``."),
        (f"> Quoted.\n\n{CALL}", "> Quoted."),
        (f"> It said:\n{CALL}", "> It said:"),
        (f"Unclosed `{INLINE}", "Unclosed `"),
        (f"A stray ` tick {INLINE} then `x`.", "A stray ` tick  then `x`."),
        (f"It's the users' turn {INLINE} isn't it", "It's the users' turn  isn't it"),
        (f'27 " wide {INLINE} or 24" wide', '27 " wide  or 24" wide'),
        (f'He said "go\n\n{CALL}\n\nand" left', 'He said "go\n\n\n\nand" left'),
        (f"Plan\n~~~~\n{CALL}", "Plan\n~~~~"),
        (f"```py\nx\n```{CALL}", "```py\nx\n```"),
        (f"```py\nx\n{CALL}", "```py\nx"),
        (f"1. Look:\n    {INLINE}", "1. Look:"),
        (f"{bare()}<channel|>", ""),
        (bare("Tides"), ""),
        (hermes("harbour_tools:TIDES"), ""),
        ('[tides]\n{"harbour": "Oban"}\n[END_TOOL_REQUEST]', ""),
        (f"<functioncall {bare()}>", ""),
        (f"<tool_call></tool_call>\n{CALL}", ""),
        (f"```\r\ncode\r\n```\r\n{CALL}", "```\r\ncode\r\n```"),
        (f'Use "<tool_call>" tags.\n{CALL}', 'Use "<tool_call>" tags.'),
        (f"Before {CALL} after", "Before  after"),
        (f"{CALL}\n\nDone.", "Done."),
        (f"<tool_call>\n{bare()}\n\nDone.", "Done."),
        (f"```xml\n{CALL}\n```", ""),
        (f"```JSON\r\n{bare()}\r\n```\r\n", ""),
        (f"{bare()}<|eom_id|>", ""),
        (XML.replace("\n", "\r\n"), ""),
        (f"<tool_call>{bare()[:-1]}\n</tool_call>", ""),
        (f"<tool_call>[{bare()}</tool_call>", ""),
        ('<function=tides>{"harbour": "Oban"</function>', ""),
        ('<|tool_call_start|>[tides(harbour="Oban")<|tool_call_end|>', ""),
        (f"<tool_call>{XML.replace('function=', '')}</tool_call>", ""),
        (f"<tool_call>{XML.replace('function=', '').replace('function', 'tides')}</tool_call>", ""),
        (f"<tool_call>{bare()}\n{CALL}", ""),
        (r'<tool_call>{"tides": "{\"harbour\": \"Oban\"}"}</tool_call>', ""),
        ("<tool_call>tides<arg_key>harbour<arg_value>Oban</tool_call>", ""),
        ("<tool_call>tides harbour</arg_key>Oban</arg_value></tool_call>", ""),
        (f"thought\n{GEMMA}", ""),
        (f"thought{GEMMA}", ""),
        (f"thought\n{GEMMA.removeprefix('<|tool_call>')}", ""),
        (f"thought so.\n{GEMMA}", "thought so."),
        *[(MARKED["dsml"]([OBAN]).replace("｜", bar), "") for bar in "│ǀ∣¦￨"],
        (MARKED["deepseek-v3"]([OBAN]).replace("｜", "│").replace("tides", " tides "), ""),
        (MARKED["glimmer"]([OBAN]).replace('"tides">', '"tides<|message|>'), ""),
        (f"to=user<|message|>{ATEM}", ""),
        (XML.replace("\n", "\n    ").replace("    Oban", "Oban"), ""),
        ('<tool_call>{"tides": {"harbour": "Oban"}}</tool_call>', ""),
        ("<tool_call>\n<function=tides>\n<parameter=harbour>\nOban\n</function>", ""),
    ],
)
def test_a_call_counts(text, content):
    assert scan(text, TOOLS, range(len(text))) == (content, "", [OBAN])


def test_an_open_quote_counts_when_the_reply_was_cut_off():
    text = f'He said "{INLINE} and'
    assert calls_of(parse_reply(text, TOOLS, finished=False)) == []
    assert calls_of(parse_reply(text, TOOLS)) == [OBAN]


def test_a_quote_inside_a_later_call_closes_nothing():
    assert scan(f'Say "go {INLINE}{INLINE}', TOOLS) == ('Say "go', "", [OBAN, OBAN])


def test_a_later_call_may_lack_its_opener():
    assert scan(f"{CALL}\n{bare()}\n</tool_call>", TOOLS) == ("", "", [OBAN, OBAN])


def test_a_name_in_another_spelling_needs_exactly_one_tool():
    tools = [tool("get_tides", harbour="string"), tool("get-tides", harbour="string")]
    assert calls_of(parse_reply(hermes("getTides"), tools)) == []
    assert calls_of(parse_reply(hermes("getTides"), tools[:1])) == [("get_tides", OBAN[1])]
    assert calls_of(parse_reply(hermes("sea.search"), [tool("web.search", harbour="string")])) == []


@pytest.mark.parametrize(
    "value",
    ['<a>\n<param name="x">1</param>\n<param name="y">2</param>\n</a>', "<param=x>1</param>"],
)
def test_tags_in_another_spelling_belong_to_the_value(value):
    assert calls_of(parse_reply(XML.replace("Oban", value), TOOLS)) == [
        ("tides", {"harbour": value})
    ]


def test_nothing_is_a_call_without_tools():
    assert scan(CALL, []) == (CALL, "", [])


def test_identical_calls_are_both_kept_with_their_own_ids():
    first, second = parse_reply(CALL + CALL, TOOLS).tool_calls
    assert first == second
    assert first.id != second.id


@pytest.mark.parametrize(
    "broken",
    [
        hermes("unknown"),
        hermes(days=3),
        '<tool_call>{"name": "tides", "arguments": {"harbour": "Oban"</tool_call>',
        '<tool_call>{"name": "tides", "arguments": {"harbour": "A", "harbour": "B"}}</tool_call>',
        r'<tool_call>{"name": "tides", "arguments": {"harbour": "C:\new\dir"}}</tool_call>',
        r'<tool_call>{"name": "tides", "arguments": {"harbour": "\ud83c"}}</tool_call>',
    ],
)
def test_a_bad_marked_call_is_reported_and_spares_the_next(broken):
    reply = parse_reply(f"{broken}\n{CALL}", TOOLS)
    assert (reply.content, calls_of(reply)) == (broken, [OBAN])
    assert Kind.CALL_REJECTED in reply.report.kinds


def test_an_example_inside_an_argument_is_not_a_second_call():
    example = f"<tool_call>\n{XML}\n</tool_call>\n{hermes('drop_table', table='x')}"
    reply = parse_reply(XML.replace("Oban", example), TOOLS)
    assert calls_of(reply) == [("tides", {"harbour": example})]


def test_whole_calls_before_a_cut_are_kept():
    reply = parse_reply(CALL + CALL[:30], TOOLS, finished=False)
    assert (calls_of(reply), reply.finish_reason, reply.content) == ([OBAN], "length", "")
    assert reply.report.findings[-1].details == {"text": CALL[:30]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"<think>Look.\n{CALL}</think>\n", ("", "Look.", [OBAN])),
        (f"<think>{CALL}</think>No.", ("No.", CALL, [])),
        (f"<think>{CALL} No.</think>", ("", f"{CALL} No.", [])),
        (f"<think>{bare()}</think>", ("", bare(), [])),
        (f"<think>{hermes(harbour='X')}</think>{CALL}", ("", hermes(harbour="X"), [OBAN])),
        (f"Maybe {CALL} no.</think>Hi.", ("Hi.", f"Maybe {CALL} no.", [])),
        (f"Look.\n{CALL}\n</think>", ("Look.", "", [OBAN])),
        ("It ends with </think> and answers.", ("It ends with </think> and answers.", "", [])),
        ("It ends with </think>.", ("It ends with </think>.", "", [])),
        *[(line, (line, "", [])) for line in CODE],
        ("I don't know.</think>It's 5.", ("It's 5.", "I don't know.", [])),
        ("So f(x) = 5</think>[5]", ("[5]", "So f(x) = 5", [])),
        ("Use and/or.</think>/usr/bin", ("/usr/bin", "Use and/or.", [])),
        ("<|channel>a<channel|><|channel>b<channel|>Hi.", ("Hi.", "ab", [])),
        (f"to=user<|message|>Run: {ATEM}", (f"Run: {ATEM}", "", [])),
        (f"to=user<|message|>{ATEM} runs it.", (f"{ATEM} runs it.", "", [])),
        (f"to=self<|message|>Hm.{MARKED['glimmer']([OBAN])}", ("", "Hm.", [OBAN])),
        ("Nine.<channel|>", ("Nine.", "", [])),
        ("thought\nHm.<channel|>Hi.", ("Hi.", "Hm.", [])),
        ("thought\nis its past tense.", ("thought\nis its past tense.", "", [])),
        (
            " to=self<|message|>Hm.<|eom|><|start|>assistant to=user<|message|>Hi.<|eot|>",
            ("Hi.", "Hm.", []),
        ),
        (f"Look.</think>{bare()}", ("", "Look.", [OBAN])),
        ("</think>\nHi.", ("Hi.", "", [])),
        ("It ends with `</think>`.", ("It ends with `</think>`.", "", [])),
        ("<think>It is `</think>`.</think>Hi.", ("Hi.", "It is `</think>`.", [])),
        ("<think>a</think>b</think>c", ("b</think>c", "a", [])),
        (f"<|channel|>final<|message|>{bare()}<|return|>", (bare(), "", [])),
    ],
)
def test_thinking(text, expected):
    assert scan(text, TOOLS, range(len(text)), whole=True) == expected


def test_a_stream_keeps_text_before_an_unopened_closer_but_withdraws_its_calls():
    content, thinking, calls = scan(f"Maybe {CALL} no.</think>Hi.", TOOLS)
    assert (thinking, calls) == ("", [])
    assert content == f"Maybe  no.{CALL}</think>Hi."


def test_thinking_alone_is_reported():
    assert Kind.THINKING_ONLY in parse_reply("<think>Hm.</think>").report.kinds


def test_users_can_register_a_form(monkeypatch, request):
    monkeypatch.setattr(grammar, "_table", list(grammar._table))
    request.addfinalizer(grammar.grammar.cache_clear)
    register_dialect(Wrapper("acme", "@@run", "@@end"))
    register_dialect(ThinkingTags("acme", "((mull))", "((done))"))
    text = f"((mull))Hm.((done))On it. @@run{bare()}@@end"
    assert scan(text, TOOLS, range(len(text))) == ("On it.", "Hm.", [OBAN])
    with pytest.raises(InvalidRequestError, match="visible character"):
        register_dialect(Wrapper("blank", ""))


def test_an_echoed_definition_of_a_tool_without_arguments_is_text():
    text = '{"name": "now", "parameters": {"type": "object", "properties": {}}}'
    assert scan(text, [tool("now")]) == (text, "", [])


@pytest.mark.parametrize("text", ["It starts with <tool_call>", "The tag is [TOOL_REQUEST]```"])
def test_a_tag_that_ends_the_answer_is_not_an_empty_call(text):
    assert scan(text, TOOLS) == (text, "", [])


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize(
    ("then", "content", "more"),
    [("", "", ""), ("\nHi.", "Hi.", ""), ("<think>\nSo.</think>Hi.", "Hi.", "\n\nSo.")],
)
def test_thinking_that_we_close_keeps_its_draft_and_may_open_again(inline, then, content, more):
    scanner = Scanner(Judge(Toolbox.of(TOOLS)))
    scanner.feed(f"<think>Hm. {CALL}") if inline else scanner.think(f"Hm. {CALL}")
    scanner.close_thinking()
    scanner.feed(then)
    reply = scanner.finish(Ending.STOP)
    assert (reply.content, reply.thinking, reply.tool_calls) == (content, f"Hm. {CALL}{more}", [])


@pytest.mark.parametrize("opener", ["", "\n<think>\n"])
def test_thinking_that_the_prompt_opened_may_be_opened_again(opener):
    scanner = Scanner(Judge(Toolbox.of(TOOLS)))
    scanner.open_thinking()
    for char in f"{opener}Hm.</think>Hi.":
        scanner.feed(char)
    reply = scanner.finish(Ending.STOP)
    assert (reply.thinking, reply.content) == ("Hm.", "Hi.")


@pytest.mark.parametrize(
    ("text", "content", "count"),
    [
        *[(bare() + stray, "", 1) for stray in ("}", ".", "]\n", "<|eom_id|>")],
        (f"{bare()}\nThat will do.", "That will do.", 1),
        (f"{bare()}}}, {bare()}", "", 2),
        (f"{bare()}\nAnd:\n{bare()}", "And:", 2),
        (f"{bare()}\nNot `{bare()}`.", f"Not `{bare()}`.", 1),
        (f'{bare()} Not {{"a": {bare()}}}', f'Not {{"a": {bare()}}}', 1),
        (f'{bare()} Not "{{x}} {bare()}"', f'Not "{{x}} {bare()}"', 1),
        (f"[{bare()}", "", 1),
        (f"[{bare()}{bare()}]]", "", 2),
        (bare()[:-1] + ', "why": "asked"}', "", 1),
        *[
            (text, text, 0)
            for text in (f"Like {bare()}", f'{{"a": {bare()}}}', '{"name": "tides"}', bare("tide"))
        ],
    ],
)
def test_without_a_call_marker_a_leading_call_counts_whatever_follows(text, content, count):
    rules = grammar.grammar(untagged=True)
    for cuts in (), range(len(text)):
        assert scan(text, TOOLS, cuts, rules=rules) == (content, "", [OBAN] * count)


@pytest.mark.parametrize(
    ("written", "harbour"),
    [
        ('harbour:Oban, Argyll<|"|>}', "Oban, Argyll"),
        ('harbour:Oban\nArgyll<|"|>,days:2}', "Oban\nArgyll"),
        ('days:2,harbour:<|"|>{Oban}}', "{Oban}"),
        ('harbour:<|"|>Oban', "Oban"),
        ("harbour:'O\\w'<|\"|>}", "O\\w"),
        ('harbour:Oban, Argyll,days:<|"|>2<|"|>}', "Oban, Argyll"),
        ("harbour:\n# Oban, Argyll", "\n# Oban, Argyll"),
        ('harbour:<|"|>a <tool_call|> b<|"|>}', "a <tool_call|> b"),
        ('harbour:<|"|>Oban,days:<|"|>2<|"|>}', None),
        ('harbour:<|"|>a <tool_call|> b', None),
    ],
)
def test_a_gemma_string_may_lack_a_mark(written, harbour):
    text = f"<|tool_call>call:tides{{{written}<tool_call|>"
    *_, calls = scan(text, TOOLS, range(len(text)))
    assert [given["harbour"] for _, given in calls] == ([harbour] if harbour else [])
    assert scan(text + GEMMA, TOOLS)[2][-1:] == [OBAN] or not harbour


@pytest.mark.parametrize(
    "form", ["qwen-xml", "glm", "mistral-args", "gemma", "deepseek-v3", "deepseek-v3.1", "dsml"]
)
@pytest.mark.parametrize("name", ["tide table", "sea:tides"])
def test_any_offered_name_is_read(form, name):
    call = (name, OBAN[1])
    assert scan(MARKED[form]([call]), [tool(name, harbour="string")]) == ("", "", [call])


def test_a_broken_call_in_coheres_list_spares_the_next():
    item = '{{"tool_call_id": "0", "tool_name": "tides", "parameters": {{"harbour": {}}}}}'.format
    good = item('"Oban"')
    reply = parse_reply(f"<|START_ACTION|>[{item('1:2')}, {good}]<|END_ACTION|>", TOOLS)
    assert calls_of(reply) == [OBAN]
    assert Kind.CALL_REJECTED in reply.report.kinds


def test_a_value_that_a_stop_sequence_cut_is_reported():
    reply = parse_reply(XML.partition("ban")[0], TOOLS)
    assert (calls_of(reply), Kind.CALL_CUT in reply.report.kinds) == ([], True)
