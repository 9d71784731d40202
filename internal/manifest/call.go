package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Input is the arguments and flags of a call, by lower-case name.
type Input map[string]json.RawMessage

// A caller that waits for one answer cannot use the flags that make a command stay.
var localOptions = []string{"watch", "demo", "daemon", "http", "http-allow"}

// Callable reports whether a command ends by itself, or can be left to run as a
// daemon, so that a program can call it and wait.
func (e *Entry) Callable() bool { return !e.LongRunning || e.Has("daemon") }

// offered is the flags of a call.
func (e *Entry) offered() []Option {
	return slices.DeleteFunc(slices.Clone(e.Options), func(o Option) bool {
		return slices.Contains(localOptions, o.Name) && (o.Type == "bool" || e.Has("daemon"))
	})
}

// key is an argument's name in an Input.
func (a Argument) key() string { return strings.ToLower(strings.ReplaceAll(a.Name, "=", "_")) }

// optionKey is a flag's name in an Input. Where an argument has that name, as with
// buy's MARKET and --market, it is "at-market".
func (e *Entry) optionKey(o Option) string {
	if slices.ContainsFunc(e.RequiredArgs, func(a Argument) bool { return a.key() == o.Name }) {
		return "at-" + o.Name
	}
	return o.Name
}

// InputSchema describes the Input of a call.
func (e *Entry) InputSchema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for i, a := range slices.Concat(e.RequiredArgs, e.OptionalArgs) {
		schema.Properties[a.key()] = valueSchema(a.Description, a.Repeats)
		if i < len(e.RequiredArgs) {
			schema.Required = append(schema.Required, a.key())
		}
	}
	for _, o := range e.offered() {
		schema.Properties[e.optionKey(o)] = valueSchema(fmt.Sprintf("%s (%s)", o.Description, o.Type), strings.HasSuffix(o.Type, "Array"))
		if o.Type == "bool" {
			schema.Properties[e.optionKey(o)] = &jsonschema.Schema{Type: "boolean", Description: o.Description}
		}
	}
	return schema
}

func valueSchema(description string, repeats bool) *jsonschema.Schema {
	if repeats {
		return &jsonschema.Schema{Types: []string{"string", "array"}, Items: &jsonschema.Schema{Type: "string"}, Description: description}
	}
	return &jsonschema.Schema{Types: []string{"string", "number"}, Description: description}
}

// CommandLine is what a call would type after sf. No value can be taken for a flag.
func (e *Entry) CommandLine(input Input) ([]string, error) {
	line, rest := append(e.Words(), "--json"), maps.Clone(input)
	if e.Has("daemon") {
		line = append(line, "--daemon")
	}
	var arguments []string
	for _, a := range slices.Concat(e.RequiredArgs, e.OptionalArgs) {
		values, err := rest.take(a.key())
		if err != nil {
			return nil, err
		}
		arguments = append(arguments, values...)
	}
	for _, o := range e.offered() {
		values, err := rest.take(e.optionKey(o))
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			line = append(line, "--"+o.Name+"="+value)
		}
	}
	if len(rest) > 0 {
		return nil, fmt.Errorf("%s does not take %q", e.Name, slices.Sorted(maps.Keys(rest)))
	}
	if len(arguments) > 0 {
		line = append(append(line, "--"), arguments...)
	}
	return line, nil
}

// take removes one entry, and returns its values as they would be typed.
func (in Input) take(name string) (values []string, err error) {
	items := []json.RawMessage{in[name]}
	delete(in, name)
	if len(items[0]) == 0 || items[0][0] == '[' || string(items[0]) == "null" {
		text := items[0]
		items = nil
		_ = json.Unmarshal(text, &items) // it is absent, null, or an array that has been parsed once
	}
	for _, item := range items {
		value := string(item) // a number keeps its exact digits
		if item[0] == '"' {
			err = json.Unmarshal(item, &value)
		}
		if err != nil || item[0] == '{' || item[0] == '[' || value == "-" {
			return nil, fmt.Errorf("%s must be text, a number or a boolean, and cannot be standard input", name)
		}
		values = append(values, value)
	}
	return values, nil
}
