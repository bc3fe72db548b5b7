// Package spy prints what Ollama's tests give to its parsers. inputs.py puts the calls to it in.
package spy

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

type Fields = map[string]any

var (
	depth    int                            // one parser may use another, which is no new input
	alive    []any                          // so that no address is used twice
	leftover = map[*strings.Builder]string{} // what each parser's buffer held after its last step
)

// Note prints one use of a parser, and returns what to run when that use is over.
func Note(parser any, fields Fields) func() {
	if depth == 0 {
		if parser != nil {
			alive = append(alive, parser)
			fields["id"], fields["kind"] = fmt.Sprintf("%p", parser), Kind(parser)
		}
		line, _ := json.Marshal(fields)
		fmt.Printf("SPY %s\n", line)
	}
	depth++
	return func() { depth-- }
}

// Buffered is Note for the tests that write straight into a parser's buffer.
func Buffered(parser any, buffer *strings.Builder) func() {
	over := Note(parser, Fields{"chunk": strings.TrimPrefix(buffer.String(), leftover[buffer])})
	return func() {
		leftover[buffer] = buffer.String()
		over()
	}
}

// Kind tells the parsers apart. Some types serve two names, one with thinking and one without.
func Kind(parser any) string {
	value := reflect.ValueOf(parser).Elem()
	if thinks := value.FieldByName("hasThinkingSupport"); thinks.IsValid() && thinks.Bool() {
		return value.Type().Name() + "+thinking"
	}
	return value.Type().Name()
}
