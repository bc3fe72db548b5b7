"""What is read from a model's details, and turns between models. The answers are made up."""

import pytest

from ollama_fix.core import ModelInfo
from ollama_fix.core.server import turns
from tests.support.interfaces import CORE
from tests.support.scripted import line, reply, says
from tests.support.tools import TOOLS, hermes

START = "<｜begin▁of▁sentence｜>"


@pytest.mark.parametrize(
    "printed", ['"Be brief.\nPARSER harmony\n"', '"""Say "hi"\nPARSER harmony\n"""']
)
@pytest.mark.parametrize("command", ["SYSTEM", "LICENSE", "MESSAGE user"])
def test_a_line_inside_a_text_is_not_the_parser(command, printed):
    for own, name in ("", ""), ("PARSER qwen3\n", "qwen3"):
        show = {"modelfile": f"FROM /blob\n{command} {printed}\n{own}"}
        assert ModelInfo.read("m", (0, 40, 4), show).parser_name == name


def test_stops_lose_their_escapes():
    show = {"parameters": 'stop    "\\nUser:"\nstop    "say \\"hi\\""\nnum_ctx 1e+06'}
    info = ModelInfo.read("m", (0, 40, 4), show)
    assert (info.stops, info.modelfile_window) == (("\nUser:", 'say "hi"'), 1_000_000)


@pytest.mark.parametrize(("added", "prompt"), [(True, "Hi"), (False, f"{START}Hi")])
def test_a_raw_prompt_gets_one_start_token(scripted, added, prompt):
    scripted.use_parser("deepseek3\nRENDERER deepseek3.1", "0.40.4")
    vocabulary = {"tokens": ["a"], "token_type": [1], "add_bos_token": added}
    scripted.show["model_info"] |= {f"tokenizer.ggml.{k}": v for k, v in vocabulary.items()}
    rendered = reply(f'{{"_debug_info": {{"rendered_template": "{START}Hi"}}}}'.encode())
    cut = reply(line("One"), line(done=True, done_reason="length", prompt_eval_count=4094))
    scripted.routes["/api/chat"] = lambda peer: (
        rendered if "_debug_render_only" in peer.body else cut
    )(peer)
    scripted.chats = [says(" two.")]
    assert CORE.ask(scripted.url, "m").content == "One two."
    assert scripted.sent[1]["prompt"] == f"{prompt}One"


def test_discarded_tokens_are_in_the_report_and_not_in_the_usage(scripted):
    scripted.chats = [says(hermes("nope")), says(hermes())]
    report = CORE.ask(scripted.url, "m", tools=TOOLS).report
    assert report["discarded"] == {"input_tokens": 10, "output_tokens": 2}


@pytest.mark.parametrize(
    ("evicted", "model", "waits"), [(True, "b", True), (True, "a", False), (False, "b", False)]
)
def test_another_model_waits_for_a_render_only_on_a_crowded_server(
    monkeypatch, evicted, model, waits
):
    monkeypatch.setattr(turns, "_SECONDS_TO_ARRIVE", 0)
    host = turns.Turns()
    if evicted:
        host.note_eviction()
    first = host.queued("a")
    first.__enter__()
    with host.queued(model) as turn:
        waiting = host.wait_for(turn)
        assert (next(waiting, None) is not None) == waits
        first.__exit__(None, None, None)
        assert list(waiting) == []
