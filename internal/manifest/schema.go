package manifest

import (
	"encoding"
	"encoding/json"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sf-engine/sf/market"
)

// Shaped is a type that writes its own JSON, as one of the types that it lists.
type Shaped interface{ Shapes() []reflect.Type }

// SchemaOf describes the JSON of a Go type.
func SchemaOf(t reflect.Type) (*jsonschema.Schema, error) {
	known := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[market.Price]():      {Type: "number", Description: "cents"},
		reflect.TypeFor[market.Cents]():      {Type: "number", Description: "cents"},
		reflect.TypeFor[market.Size]():       {Type: "number", Description: "contracts"},
		reflect.TypeFor[market.Cash]():       {Type: "number", Description: "dollars"},
		reflect.TypeFor[market.Rate]():       {Type: "number"},
		reflect.TypeFor[json.Number]():       {Type: "number"},
		reflect.TypeFor[json.RawMessage]():   {},
		reflect.TypeFor[jsonschema.Schema](): {Type: "object", Description: "a JSON Schema"},
		reflect.TypeFor[time.Duration]():     {Type: "integer", Description: "nanoseconds"},
		reflect.TypeFor[market.Time]():       {Types: []string{"string", "null"}, Format: "date-time"},
	}
	if err := learn(t, known, map[reflect.Type]bool{}); err != nil {
		return nil, err
	}
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: known})
	allowAdditions(schema)
	return schema, err
}

// learn finds the types within t whose JSON their fields do not tell.
func learn(t reflect.Type, known map[reflect.Type]*jsonschema.Schema, seen map[reflect.Type]bool) error {
	if seen[t] || known[t] != nil {
		return nil
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		return learn(t.Elem(), known, seen)
	case kind == reflect.Interface:
		known[t] = &jsonschema.Schema{Type: "object"}
	case t.Implements(reflect.TypeFor[Shaped]()):
		known[t] = &jsonschema.Schema{}
		for _, shape := range reflect.Zero(t).Interface().(Shaped).Shapes() {
			schema, err := SchemaOf(shape)
			if err != nil {
				return err
			}
			known[t].AnyOf = append(known[t].AnyOf, schema)
		}
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		known[t] = &jsonschema.Schema{Type: "string"}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() && !field.Anonymous {
				continue
			}
			if err := learn(field.Type, known, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

// allowAdditions leaves room for the fields that later versions add.
func allowAdditions(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	allowAdditions(s.Items)
	allowAdditions(s.AdditionalProperties)
	for _, property := range s.Properties {
		allowAdditions(property)
	}
}
