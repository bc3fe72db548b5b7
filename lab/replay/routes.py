"""Replay the requests of Ollama's own tests for its compatible routes, on stock and on us.

    python -m lab.replay.routes

It lists those that only stock takes, and those of which stock shows the model more than we do.
The requests are collected from a temporary copy of the Go module, and none is kept.
"""

import json
import re
import sys
from collections import Counter

import httpx

from lab import embedder, ollama_server, puppet
from lab.replay.module import copy_of_module, go
from ollama_fix.core import Client, OllamaFixError, read_messages
from ollama_fix.gateway import Gateway, route_for

MODEL = "replay"
_PATHS = {
    "ChatCompletionRequest": "/v1/chat/completions",
    "CompletionRequest": "/v1/completions",
    "EmbedRequest": "/v1/embeddings",
    "ResponsesRequest": "/v1/responses",
    "MessagesRequest": "/v1/messages",
}
_CONVERTERS = {
    "openai/openai.go": ("FromChatRequest", "ChatCompletionRequest"),
    "openai/responses.go": ("FromResponsesRequest", "ResponsesRequest"),
    "anthropic/anthropic.go": ("FromMessagesRequest", "MessagesRequest"),
}
_NO_NEWS = re.compile(r'"defer_loading":true|\bnull\b')  # they tell the model nothing
_NOTE = """
func note(kind any, body []byte, converted any) {
	line, _ := json.Marshal([]any{fmt.Sprintf("%T", kind), string(body), converted})
	fmt.Printf("\\nSPY %s\\n", line)
}
"""
_CONVERTER = """
func NAME(r KIND, thinking ...*model.Thinking) (*api.ChatRequest, error) {
	converted, err := originalNAME(r, thinking...)
	body, _ := json.Marshal(r)
	note(r, body, converted)
	return converted, err
}
"""
# Tests build these types directly, and Ollama never has to write them.
_WRITERS = """
func (r ResponsesInput) MarshalJSON() ([]byte, error) {
	if r.Items == nil {
		return json.Marshal(r.Text)
	}
	return json.Marshal(r.Items)
}

func (o ResponsesFunctionCallOutput) MarshalJSON() ([]byte, error) {
	type plain ResponsesFunctionCallOutput
	if o.OutputItems == nil {
		return json.Marshal(plain(o))
	}
	return json.Marshal(struct {
		plain
		Output []ResponsesContent `json:"output"`
	}{plain(o), o.OutputItems})
}
"""
_BINDER = """
func bind(c *gin.Context, request any) error {
	body, _ := io.ReadAll(c.Request.Body)
	c.Request.Body = io.NopCloser(bytes.NewReader(body))
	note(request, body, nil)
	return c.ShouldBindJSON(request)
}
"""


def _add_spies(module):
    def edit(name, old="", new="", more=""):
        source = (module / name).read_text()
        assert old in source, f"{name} no longer has {old}"
        (module / name).write_text(source.replace(old, new) + more)

    for name, (function, kind) in _CONVERTERS.items():
        wrapper = _CONVERTER.replace("NAME", function).replace("KIND", kind)
        edit(name, f"func {function}(", f"func original{function}(", wrapper)
    for name in "openai.go", "anthropic.go":
        edit(f"middleware/{name}", "c.ShouldBindJSON(&req)", "bind(c, &req)")
    for name in "openai/openai.go", "anthropic/anthropic.go", "middleware/openai.go":
        edit(name, more=_NOTE)
    edit("middleware/openai.go", more=_BINDER)
    opening = "(r *ResponsesInput) UnmarshalJSON(data []byte) error {"
    spy = 'note(ResponsesRequest{}, []byte(`{"input":`+string(data)+"}"), nil)'
    edit("openai/responses.go", opening, f"{opening}\n{spy}", _WRITERS)
    opening = "(rawResponsesRequest, []json.RawMessage, error) {"
    edit(
        "openai/responses_compact.go", opening, f"{opening}\nnote(ResponsesRequest{{}}, body, nil)"
    )


def collect():
    """Each distinct path and body, with the chat that Ollama makes of it where that was seen."""
    with copy_of_module() as module:
        _add_spies(module)
        packages = "./openai", "./anthropic", "./middleware"
        log = go(module, "test", "-v", "-trimpath", "-vet=off", *packages, check=False)
    requests = {}
    for kind, text, converted in map(json.loads, re.findall(r"^SPY (.*)", log, re.MULTILINE)):
        try:
            model = embedder.NAME if kind.endswith("EmbedRequest") else MODEL
            body = json.dumps(json.loads(text) | {"model": model})
        except ValueError, TypeError:
            body = text
        key = _PATHS[kind.rpartition(".")[2]], body
        requests[key] = requests.get(key) or converted
    return requests


def _unshown(client, http, path, body, converted):
    """The words and images that stock gives the model, and we do not."""
    route = route_for("POST", path).read(body.encode(), Gateway(client.server))
    messages = converted["messages"] or []
    images = [image for message in messages for image in message.get("images") or ()]
    if images:  # the puppet is blind
        ours = read_messages(route.request.messages)
        return [] if images == [i for m in ours for i in m.get("images", ())] else ["an image"]
    chat = converted | {"model": MODEL, "_debug_render_only": True, "stream": False, "think": None}
    theirs = http.post("/api/chat", json=chat).json().get("_debug_info", {})
    words = re.findall(r"[^\W_]+", _NO_NEWS.sub("", theirs.get("rendered_template", "")))
    ours = client.render(route.request)
    return [word for word in dict.fromkeys(words) if word not in ours]


def main():
    totals, requests = Counter(), collect()
    with (
        ollama_server.running() as stock,
        ollama_server.proxy(stock) as proxy,
        httpx.Client(base_url=stock, timeout=600) as http,
        Client(stock) as client,
    ):
        template, tokenizer = puppet.template(thinking=True), puppet.real_tokenizer()
        puppet.create(stock, MODEL, "Hello.", chat_template=template, tokenizer=tokenizer)
        embedder.create(stock)
        limit = {"parameters": {"num_predict": 16}, "stream": False}  # a grammar derails a puppet
        http.post("/api/create", json={"model": MODEL, "from": MODEL} | limit).raise_for_status()
        for (path, body), converted in requests.items():
            theirs, ours = (http.post(url + path, content=body) for url in (stock, proxy))
            handed_over = "passed_through" in ours.text
            compared = bool(converted) and theirs.is_success and ours.is_success and not handed_over
            # Without the cloud, we leave out the search that stock would offer and fail to run.
            compared &= "tool_left_out" not in ours.text
            try:
                unshown = _unshown(client, http, path, body, converted) if compared else []
            except OllamaFixError as error:
                unshown = [str(error)]
            verdicts = {
                "requests": True,
                "stock takes": theirs.is_success,
                "we take": ours.is_success,
                "prompts compared": compared,
                "Handed over": handed_over,
                "Stock shows more": unshown,
                "Only stock takes": theirs.is_success and not ours.is_success,
                "Our 500": ours.is_server_error,
            }
            totals.update(name for name, holds in verdicts.items() if holds)
            if notable := [name for name, holds in verdicts.items() if holds and name[0].isupper()]:
                print(*notable, path, body[:1500], unshown or ours.text[-400:], sep="\n  ")
    print(dict(totals))
    return bool(totals["Only stock takes"] or totals["Our 500"])


if __name__ == "__main__":
    sys.exit(main())
