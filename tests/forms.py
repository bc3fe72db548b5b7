"""How each model family writes calls. These renderings are made up from the formats' grammars."""

import json


def js(value):
    return json.dumps(value, ensure_ascii=False)


def envelope(name, arguments, key="arguments", name_key="name"):
    return js({name_key: name, key: arguments})


def each(template, separator="", key="arguments"):
    """Render every call through `template`, which is given the name and both JSON forms."""

    def render(calls):
        return separator.join(template(n, js(a), envelope(n, a, key)) for n, a in calls)

    return render


def listed(before, after="", **keys):
    return lambda calls: f"{before}[{', '.join(envelope(*c, **keys) for c in calls)}]{after}"


def wrapped(before, inner, after):
    return lambda calls: before + inner(calls) + after


def tagged(head, argument, tail, separator="\n"):
    def render(calls):
        return separator.join(
            head(name)
            + "".join(argument(k, v if isinstance(v, str) else js(v), v) for k, v in given.items())
            + tail
            for name, given in calls
        )

    return render


def python(separator):
    def call(name, arguments):
        return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"

    return lambda calls: separator.join(call(*item) for item in calls)


def gemma(before, after, quote):
    def value(item):
        if isinstance(item, dict):
            return "{" + ",".join(f"{key}:{value(v)}" for key, v in item.items()) + "}"
        if isinstance(item, list):
            return "[" + ",".join(map(value, item)) + "]"
        return f"{quote}{item}{quote}" if isinstance(item, str) else js(item)

    return lambda calls: "".join(f"{before}call:{n}{value(a)}{after}" for n, a in calls)


def qwen(before, after):
    return tagged(
        lambda name: f"{before}<function={name}>\n",
        lambda key, text, _: f"<parameter={key}>\n{text}\n</parameter>\n",
        f"</function>{after}",
    )


def invoke(space):
    return tagged(
        lambda name: f'<{space}invoke name="{name}">\n',
        lambda key, text, value: (
            f'<{space}parameter name="{key}"'
            + (f' string="{js(isinstance(value, str))}"' if space else "")
            + f">{text}</{space}parameter>\n"
        ),
        f"</{space}invoke>",
    )


def deepseek(body):
    call = each(lambda n, a, _: f"<｜tool▁call▁begin｜>{body(n, a)}<｜tool▁call▁end｜>")
    return wrapped("<｜tool▁calls▁begin｜>", call, "<｜tool▁calls▁end｜>")


MARKED = {
    "hermes": each(lambda n, a, e: f"<tool_call>\n{e}\n</tool_call>", "\n"),
    "hermes-list": listed("<tool_call>", "</tool_call>"),
    "hermes-fence-inside": each(lambda n, a, e: f"<tool_call>\n```json\n{e}\n```\n</tool_call>"),
    "tag": each(lambda n, a, e: f"<Function-Call>{e}</Function-Call>", " "),
    "labelled-tag": each(lambda n, a, e: f'<call_tool id="1">{e}</call_tool>'),
    "llama-open-function": each(lambda n, a, e: f"<function={n}{a}</function>"),
    "gemma-python": wrapped("<|tool_call>call:", python(" call:"), "<tool_call|>"),
    "tools-tag": each(lambda n, a, e: f"<tools>\n{e}\n</tools>", "\n"),
    "bracket-tag": each(lambda n, a, e: f"[TOOL_REQUEST]{e}[END_TOOL_REQUEST]"),
    "named-tag": each(lambda n, a, e: f'<tool_use name="{n}">{a}</tool_use>'),
    "qwen-xml": qwen("<tool_call>\n", "\n</tool_call>"),
    "qwen-xml-unwrapped": qwen("", ""),
    "llama-tag": wrapped("<|python_tag|>", each(lambda n, a, e: e, "; ", "parameters"), ""),
    "llama-function": each(lambda n, a, e: f"<function={n}>{a}</function>"),
    "llama-python": wrapped("<|python_start|>[", python(", "), "]<|python_end|>"),
    "lfm2": wrapped("<|tool_call_start|>[", python(", "), "]<|tool_call_end|>"),
    "olmo": wrapped("<function_calls>", python("\n"), "</function_calls>"),
    "mistral-list": listed("[TOOL_CALLS] "),
    "mistral-args": each(lambda n, a, e: f"[TOOL_CALLS]{n}[ARGS]{a}"),
    "mistral-id": each(lambda n, a, e: f"[TOOL_CALLS]{n}[CALL_ID]a1b2c3d4e[ARGS]{a}"),
    "gemma": gemma("<|tool_call>", "<tool_call|>", '<|"|>'),
    "functiongemma": gemma("<start_function_call>", "<end_function_call>", "<escape>"),
    "glm": tagged(
        lambda name: f"<tool_call>{name}\n",
        lambda key, text, _: f"<arg_key>{key}</arg_key>\n<arg_value>{text}</arg_value>\n",
        "</tool_call>",
    ),
    "deepseek-v3": deepseek(lambda n, a: f"function<｜tool▁sep｜>{n}\n```json\n{a}\n```"),
    "deepseek-v3.1": deepseek(lambda n, a: f"{n}<｜tool▁sep｜>{a}"),
    "dsml": wrapped("<｜DSML｜tool_calls>\n", invoke("｜DSML｜"), "\n</｜DSML｜tool_calls>"),
    "kimi-k2": wrapped(
        "<|tool_calls_section_begin|>",
        each(
            lambda n, a, e: (
                f"<|tool_call_begin|>functions.{n}:0<|tool_call_argument_begin|>{a}<|tool_call_end|>"
            )
        ),
        "<|tool_calls_section_end|>",
    ),
    "kimi-k3": wrapped(
        "<|open|>tools<|sep|>",
        tagged(
            lambda name: f'<|open|>call tool="{name}" index="1"<|sep|>',
            lambda key, text, value: (
                f'<|open|>argument key="{key}" type="{"string" if text is value else "number"}"'
                f"<|sep|>{text}<|close|>argument<|sep|>"
            ),
            "<|close|>call<|sep|>",
            "",
        ),
        "<|close|>tools<|sep|>",
    ),
    "minimax": wrapped("<minimax:tool_call>\n", invoke(""), "\n</minimax:tool_call>"),
    "cohere": listed("<|START_ACTION|>", "<|END_ACTION|>", key="parameters", name_key="tool_name"),
    "granite": listed("<|tool_call|>"),
    "phi": listed("<|tool_call|>", "<|/tool_call|>"),
    "glimmer": tagged(
        lambda name: (
            f"<|start|>assistant to={name}<|message|>"
            f'<atem:function_calls><atem:invoke name="{name}">'
        ),
        lambda key, text, _: f'<atem:parameter name="{key}">{text}</atem:parameter>',
        "</atem:invoke></atem:function_calls>",
        "<|eom|>",
    ),
    "open-tag": each(lambda n, a, e: f"<functioncall {e}>", "\n"),
    "harmony": each(
        lambda n, a, e: (
            f"<|start|>assistant<|channel|>commentary to=functions.{n} "
            f"<|constrain|>json<|message|>{a}"
        ),
        "<|call|>",
    ),
    "harmony-role": each(
        lambda n, a, e: f"<|start|>assistant to=functions.{n}<|channel|>commentary<|message|>{a}",
        "<|call|>",
    ),
}

UNMARKED = {
    "json": each(lambda n, a, e: e, "\n"),
    "json-semicolons": each(lambda n, a, e: e, "; ", "parameters"),
    "json-list": listed(""),
    "json-fenced": listed("```json\n", "\n```"),
    "json-fences": each(lambda n, a, e: f"```\n{e}\n```", "\n\n"),
    "openai-envelope": lambda calls: js(
        {
            "tool_calls": [
                {"id": "1", "type": "function", "function": {"name": n, "arguments": js(a)}}
                for n, a in calls
            ]
        }
    ),
    "python-list": wrapped("[", python(", "), "]"),
    "python-tool-code": wrapped("```tool_code\n", python("\n"), "\n```"),
    "bracketed": each(lambda n, a, e: f"[{n}]\n{a}\n[END_TOOL_REQUEST]", "\n"),
    "phi-functools": listed("functools"),
    "closer-only": each(lambda n, a, e: f"{e}\n</tool_call>", "\n"),
    "mistral-stripped": each(lambda n, a, e: f"{n}[ARGS]{a}"),
    "kimi-stripped": each(lambda n, a, e: f"functions.{n}:0{a}"),
    "gemma-stripped": gemma("", "", '<|"|>'),
}

FORMS = MARKED | UNMARKED

THINKING = [
    ("<think>", "</think>"),
    ("<THINK>", "</THINK>"),
    ("<thinking>", "</thinking>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("◁think▷", "◁/think▷"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]
