"""Run Ollama's tests of its renderers and templates, and collect the chats that they render."""

import json
import re
import shutil
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from lab import install
from lab.replay.module import go

_RENDER = re.compile(
    r"^func \(r \*\w+\) Render\((\w+) \[\]api.Message, (\w+) \[\]api.Tool, (\w+) \*api.ThinkValue\)"
    r".*\{$",
    re.MULTILINE,
)
_EXECUTE = re.compile(r"^func \(t \*Template\) Execute\(.*\{$", re.MULTILINE)
_SETUP = """package spy
import "fmt"
func Setup(renderer any) string { return fmt.Sprintf("%T %v", renderer, renderer) }
"""
_NAMES_TEST = """package renderers
import ("testing"; "github.com/ollama/ollama/api")
func TestNames(t *testing.T) {{
    for _, name := range []string{{ {names} }} {{
        RenderWithRenderer(name, []api.Message{{ {{Role: "name", Content: name}} }}, nil, nil)
    }}
}}
"""


@dataclass(frozen=True)
class Chat:
    model: dict
    """The fields of /api/create that pick the renderer and its parser, or the template."""
    request: dict
    test: str = field(compare=False)


def chats_of_tests(module):
    """Each distinct chat. Images are left out, since a puppet cannot see."""
    _add_spies(module)
    packages = "./model/renderers", "./template"
    log = go(
        module, "test", "-json", "-trimpath", "-vet=off", "-parallel=1", *packages, check=False
    )
    notes = [note for note in _notes(log) if note["messages"]]
    parsers = _cases(module / "model/parsers/parsers.go")
    names = {}
    for note in notes:
        if note["test"] == "TestNames":
            for key in note["setup"], note["setup"].partition(" ")[0]:
                names.setdefault(key, note["messages"][0]["content"])
    distinct = {}
    for note in notes:
        setup = note.get("setup", "")
        if name := names.get(setup) or names.get(setup.partition(" ")[0]):
            family = [parser for parser in parsers if parser[:4] == name[:4]]
            [parser] = get_close_matches(name, family or parsers, n=1, cutoff=0)
            model = {"renderer": name, "parser": parser}
        elif "template" in note:
            model = {"template": note["template"]}
        else:  # no model can name this renderer
            continue
        messages = [{k: v for k, v in m.items() if k != "images"} for m in note["messages"]]
        request = {"messages": messages, "tools": note["tools"], "think": note.get("think")}
        if note["test"] != "TestNames":
            distinct.setdefault(json.dumps([model, request]), Chat(model, request, note["test"]))
    return list(distinct.values())


def _cases(path):
    cases = "".join(re.findall(r"^\tcase (.*):$", path.read_text(), re.MULTILINE))
    return re.findall(r'"([^"]+)"', cases)


def _add_spies(module):
    def in_renderer(found):
        start = found[0].replace("_ []api.Tool", "tools []api.Tool").replace("_ *api", "think *api")
        messages, tools, think = _RENDER.match(start).groups()
        fields = f'"messages": {messages}, "tools": {tools}, "think": {think}'
        return f'{start} defer spy.Note(nil, spy.Fields{{"setup": spy.Setup(r), {fields}}})();'

    in_template = (
        r'\g<0> defer spy.Note(nil, spy.Fields{"template": t.String(), "messages": v.Messages, '
        r'"tools": v.Tools})();'
    )
    (module / "spy").mkdir()
    shutil.copy(Path(__file__).with_name("spy.go"), module / "spy")
    (module / "spy/setup.go").write_text(_SETUP)
    renderers = module / "model/renderers"
    for path in *renderers.glob("*.go"), module / "template/template.go":
        before = path.read_text()
        source = _EXECUTE.sub(in_template, _RENDER.sub(in_renderer, before))
        if source != before:
            imports = rf'\g<0>; import "{install.MODULE}/spy"'
            path.write_text(re.sub(r"^package \w+", imports, source, count=1, flags=re.MULTILINE))
    names = ", ".join(map(json.dumps, _cases(renderers / "renderer.go")))
    (renderers / "names_test.go").write_text(_NAMES_TEST.format(names=names))


def _notes(log):
    printed = {}
    for event in map(json.loads, log.split("\n")[:-1]):
        key = event.get("Package"), event.get("Test")
        printed.setdefault(key, []).append(event.get("Output", ""))
    for (_, test), parts in printed.items():
        for line in re.findall(r"^SPY (.*)$", "".join(parts), re.MULTILINE):
            yield json.loads(line) | {"test": test}
