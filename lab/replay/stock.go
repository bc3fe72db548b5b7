// Reads one reply a line, and prints the lines that /api/chat would stream for it.
package main

import (
	"encoding/json"
	"os"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/model/parsers"
	"github.com/ollama/ollama/spy"
	"github.com/ollama/ollama/thinking"
	"github.com/ollama/ollama/tools"
)

type reply struct {
	Parser   string // a built-in one, or else the generic ones with these two:
	Tag      string
	Thinking []string
	Tools    []api.Tool
	Last     *api.Message
	Think    *api.ThinkValue
	Chunks   []string
}

type line struct {
	Message api.Message `json:"message"`
	Done    bool        `json:"done"`
	Error   string      `json:"error,omitempty"`
}

type step func(chunk string, done bool) (string, string, []api.ToolCall, error)

func generic(r reply) step {
	calls := tools.NewParserWithTag(r.Tools, r.Tag)
	var thoughts *thinking.Parser
	if len(r.Thinking) == 2 {
		thoughts = &thinking.Parser{OpeningTag: r.Thinking[0], ClosingTag: r.Thinking[1]}
	}
	return func(text string, done bool) (_, thought string, found []api.ToolCall, _ error) {
		if thoughts != nil {
			thought, text = thoughts.AddContent(text)
		}
		if len(r.Tools) > 0 {
			if found, text = calls.Add(text); done {
				text += calls.Content()
			}
		}
		return text, thought, found, nil
	}
}

func play(r reply) (kind string, lines []line) {
	add := generic(r)
	if parser := parsers.ParserForName(r.Parser); parser != nil {
		parser.Init(r.Tools, r.Last, r.Think)
		kind, add = spy.Kind(parser), parser.Add
	}
	for i, chunk := range append(r.Chunks, "") {
		done := i == len(r.Chunks)
		text, thought, calls, err := add(chunk, done)
		if err != nil {
			return kind, append(lines, line{Error: err.Error()})
		}
		message := api.Message{Content: text, Thinking: thought, ToolCalls: calls}
		lines = append(lines, line{Message: message, Done: done})
	}
	return kind, lines
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for in.More() {
		var r reply
		if err := in.Decode(&r); err != nil {
			panic(err)
		}
		kind, lines := play(r)
		if err := out.Encode(map[string]any{"kind": kind, "lines": lines}); err != nil {
			panic(err)
		}
	}
}
