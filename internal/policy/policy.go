// Package policy decides which classes of command a caller may run.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Class is a level of side effect, or a topic.
type Class string

// The levels. Every command has one.
const (
	None    Class = "none"
	Write   Class = "write"   // changes our own store or files
	Runtime Class = "runtime" // starts or stops a local process
	Trade   Class = "trade"   // can place, move or cancel an order
)

// The topics. Read is that of every command whose level is None.
const (
	Read       Class = "read"
	UserData   Class = "user_data"
	MarketData Class = "market_data"
	Research   Class = "research"
	Diagnostic Class = "diagnostic"
	Files      Class = "fs" // reads or writes a file that the caller names
)

var (
	effects = []Class{Write, Runtime, Trade}
	classes = []Class{None, Write, Runtime, Trade, Read, UserData, MarketData, Research, Diagnostic, Files}
)

// Access is what a command does.
type Access struct {
	Level  Class
	Topics []Class
	// Keyed is set if it needs a venue's key, short of paper trading.
	Keyed bool
}

// About is a with more topics.
func (a Access) About(topics ...Class) Access {
	a.Topics = slices.Concat(a.Topics, topics)
	return a
}

// Classes is every class that names the command.
func (a Access) Classes() []Class {
	if a.Level == None {
		return append([]Class{None, Read}, a.Topics...)
	}
	return append([]Class{a.Level}, a.Topics...)
}

// Policy is a stack of rules, all of which must permit a command. The zero value
// permits everything.
type Policy struct{ rules []rule }

type rule struct {
	source  string // where the user would go to change it
	allows  bool
	classes []Class
}

// Allow narrows p to a list of classes. An empty list changes nothing.
func (p Policy) Allow(source, list string) (Policy, error) { return p.with(source, true, list) }

// Deny takes a list of classes out of p.
func (p Policy) Deny(source, list string) (Policy, error) { return p.with(source, false, list) }

func (p Policy) with(source string, allows bool, list string) (Policy, error) {
	r := rule{source: source, allows: allows}
	for name := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' || c <= ' ' }) {
		class := Class(strings.ToLower(name))
		if !slices.Contains(classes, class) {
			return p, fmt.Errorf("%s: %.40q is not a class; the classes are %s", source, name, strings.Trim(fmt.Sprint(classes), "[]"))
		}
		r.classes = append(r.classes, class)
	}
	if len(r.classes) == 0 {
		return p, nil
	}
	return Policy{rules: append(slices.Clone(p.rules), r)}, nil
}

// WithReads is a list for Allow that also permits reading, unless it already says
// what may be read.
func WithReads(list string) string {
	given, _ := Policy{}.Allow("", list) // a list that is wrong is refused where it is used
	if len(given.rules) > 0 && slices.ContainsFunc(given.rules[0].classes, func(c Class) bool { return !slices.Contains(effects, c) }) {
		return list
	}
	return list + "," + string(Read)
}

// Refusal is why p forbids a command, or "". A topic never allows a side effect,
// and a denial always wins.
func (p Policy) Refusal(a Access) string {
	a.Level = cmp.Or(a.Level, Trade) // what has not said is taken for the worst
	for _, r := range p.rules {
		named := slices.IndexFunc(r.classes, func(c Class) bool { return slices.Contains(a.Classes(), c) })
		switch {
		case !r.allows && named >= 0:
			return fmt.Sprintf("%s denies the class %s", r.source, r.classes[named])
		case r.allows && (named < 0 || a.Level != None && !slices.Contains(r.classes, a.Level)):
			return fmt.Sprintf("%s does not allow the class %s", r.source, a.spell())
		}
	}
	return ""
}

func (a Access) spell() string {
	if a.Level == None && len(a.Topics) > 0 {
		return string(a.Topics[0])
	}
	return string(a.Level)
}

// Denies reports whether a class is named in a denial.
func (p Policy) Denies(class Class) bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return !r.allows && slices.Contains(r.classes, class) })
}

// ReadOnly reports whether p forbids trading. Even a read must then leave the store
// and the venue alone, and not clear away what a crash has left.
func (p Policy) ReadOnly() bool { return p.Refusal(Access{Level: Trade}) != "" }
