// Package userjson reads JSON that a person or an agent wrote, and says where it is wrong.
package userjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// Decode is json.Unmarshal, but refuses what that would settle silently: a key that is
// given twice, and text that is not UTF-8.
func Decode[T any](text []byte, into *T) error {
	err := jsonv2.Unmarshal(text, into, json.DefaultOptionsV1(), json.ReportErrorsWithLegacySemantics(false),
		jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false))
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Errorf("line %d: %s is given twice; keep one", line(syntax.ByteOffset), path(syntax.JSONPointer))
		}
		return fmt.Errorf("line %d: %w", line(syntax.ByteOffset), syntax.Err)
	}
	if mistyped, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		return fmt.Errorf("line %d: %s %s", line(mistyped.ByteOffset), cmp.Or(path(mistyped.JSONPointer), "it"), complaint(mistyped))
	}
	return err
}

// path spells a place as a script would: nodes[0].label.
func path(pointer jsontext.Pointer) string {
	var spelled strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			spelled.WriteString("[" + token + "]")
		} else {
			fmt.Fprintf(&spelled, ".%.60s", token)
		}
	}
	return strings.TrimPrefix(spelled.String(), ".")
}

func complaint(mistyped *jsonv2.SemanticError) string {
	switch wanted := mistyped.GoType; {
	case wanted == reflect.TypeFor[json.Number]():
		return "must be a number"
	case errors.Is(mistyped.Err, strconv.ErrRange):
		return "is out of range"
	case wanted == nil || mistyped.Err != nil && !errors.Is(mistyped.Err, strconv.ErrSyntax):
		return fmt.Sprint("cannot be used: ", mistyped.Err)
	default:
		return "must be " + cmp.Or(kinds[wanted.Kind()], "a whole number")
	}
}

var kinds = map[reflect.Kind]string{
	reflect.Bool: "true or false, without quotes", reflect.String: "text in quotes", reflect.Float64: "a number",
	reflect.Struct: "a JSON object", reflect.Map: "a JSON object", reflect.Slice: "a list",
}
