package cli

import (
	"encoding"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// parsedValue is a flag that a parse function reads.
type parsedValue[T fmt.Stringer] struct {
	target *T
	kind   string
	parse  func(string) (T, error)
}

func (v parsedValue[T]) String() string { return (*v.target).String() }
func (v parsedValue[T]) Type() string   { return v.kind }

func (v parsedValue[T]) Set(text string) (err error) {
	*v.target, err = v.parse(text)
	return err
}

// optionalValue is a parsedValue whose target stays nil unless the flag is given.
type optionalValue[T fmt.Stringer] struct {
	target **T
	parsedValue[T]
}

func (v optionalValue[T]) String() string {
	if *v.target == nil {
		return ""
	}
	return (**v.target).String()
}

func (v optionalValue[T]) Set(text string) error {
	value, err := v.parse(text)
	*v.target = &value
	return err
}

// valueKind is a kind of flag value.
type valueKind[T fmt.Stringer] struct {
	name  string
	parse func(string) (T, error)
}

// of is a flag whose default is what target holds.
func (k valueKind[T]) of(target *T) pflag.Value { return parsedValue[T]{target, k.name, k.parse} }

// optional is a flag with no default.
func (k valueKind[T]) optional(target **T) pflag.Value {
	return optionalValue[T]{target, parsedValue[T]{kind: k.name, parse: k.parse}}
}

// argument reads a positional argument.
func (k valueKind[T]) argument(name, text string) (T, error) {
	value, err := k.parse(text)
	if err != nil {
		return value, fault.New(fault.Usage, "%s: %w", name, err)
	}
	return value, nil
}

// named is the kind of an enumeration, or of anything else that reads itself.
func named[T fmt.Stringer, P interface {
	*T
	encoding.TextUnmarshaler
}](name string) valueKind[T] {
	return valueKind[T]{name, func(text string) (value T, err error) {
		err = P(&value).UnmarshalText([]byte(text))
		return value, err
	}}
}

var (
	prices    = valueKind[market.Price]{"cents", market.ParsePrice}
	offsets   = valueKind[market.Price]{"cents", market.ParseOffset}
	sizes     = valueKind[market.Size]{"contracts", market.ParseSize}
	amounts   = valueKind[market.Cash]{"dollars", market.ParseCash}
	rates     = valueKind[market.Rate]{"rate", market.ParseRate}
	durations = named[market.Duration]("duration")
	outcomes  = named[market.Outcome]("yes|no")
	moments   = valueKind[market.Time]{"time", parseMoment}
)

func now() market.Time { return market.At(time.Now()) }

// parseMoment reads an RFC 3339 time, or a duration from now.
func parseMoment(text string) (market.Time, error) {
	var wait market.Duration
	if wait.UnmarshalText([]byte(text)) == nil {
		return now().Add(wait.Std()), nil
	}
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0, fmt.Errorf("%q is neither a time like 2027-03-01T15:00:00Z nor a duration like 90m", text)
	}
	return max(market.At(moment), 1), nil
}
