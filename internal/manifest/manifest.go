// Package manifest describes the commands to programs: what each takes, returns
// and can do, and which of them a task needs.
package manifest

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sf-engine/sf/internal/policy"
)

// Entry describes one command.
type Entry struct {
	Name        string `json:"name"` // its words, joined by dots
	Namespace   string `json:"namespace,omitempty"`
	Command     string `json:"command"` // the usage line
	Description string `json:"description"`
	Details     string `json:"details,omitempty"`

	AuthRequired    bool           `json:"authRequired"`
	AuthType        string         `json:"authType"`
	ReadOnly        bool           `json:"readOnly"`
	SideEffects     bool           `json:"sideEffects"`
	SideEffectLevel policy.Class   `json:"sideEffectLevel"`
	Classes         []policy.Class `json:"classes"` // all by which --allow and --deny can name it
	LongRunning     bool           `json:"longRunning"`
	JSONStable      bool           `json:"jsonStable"`
	OutputModes     []string       `json:"outputModes"`
	DangerLevel     string         `json:"dangerLevel"`

	RequiredArgs []Argument `json:"requiredArgs"`
	OptionalArgs []Argument `json:"optionalArgs,omitempty"`
	Options      []Option   `json:"options"`
	Examples     []Example  `json:"examples"`

	ResponseSchema *jsonschema.Schema `json:"responseSchema,omitempty"`
	ErrorSchema    *jsonschema.Schema `json:"errorSchema,omitempty"`
}

// Argument is a positional argument.
type Argument struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Repeats     bool   `json:"repeats,omitempty"`
}

// Option is a flag, named without its dashes.
type Option struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Default     string `json:"default,omitempty"`
	Description string `json:"description"`
}

// Example is a command line and what it is for.
type Example struct {
	Command string `json:"command"`
	Purpose string `json:"purpose"`
}

// Words is the command's name as it is typed after sf.
func (e *Entry) Words() []string { return strings.Split(e.Name, ".") }

// Has reports whether the command takes a flag.
func (e *Entry) Has(option string) bool {
	return slices.ContainsFunc(e.Options, func(o Option) bool { return o.Name == option })
}

// SetAccess fills in everything that follows from what the command does.
func (e *Entry) SetAccess(a policy.Access) {
	e.SideEffectLevel, e.Classes = a.Level, a.Classes()
	e.ReadOnly, e.SideEffects = a.Level == policy.None, a.Level != policy.None
	if e.AuthRequired, e.AuthType = a.Keyed, "none"; a.Keyed {
		e.AuthType = "exchange_key"
	}
	switch {
	case a.Level == policy.Trade:
		e.DangerLevel = "exchange_write"
	case a.Level == policy.Runtime:
		e.DangerLevel = "local_runtime"
	case a.Level == policy.Write:
		e.DangerLevel = "server_write"
	case a.Keyed:
		e.DangerLevel = "account_read"
	default:
		e.DangerLevel = "safe_read"
	}
}

// SetUsage takes the name and the arguments from a usage line such as
// "sf pair rm MARKET [B]". Whatever follows a flag in it is not an argument.
func (e *Entry) SetUsage(line string) {
	var words []string
	e.Command, e.RequiredArgs = line, []Argument{}
	for _, word := range strings.Fields(line)[1:] {
		name := strings.Trim(word, "[].")
		argument := Argument{Name: name, Description: argumentHelp[name], Repeats: strings.Contains(word, "...")}
		switch {
		case strings.HasPrefix(name, "-"):
			e.setName(words)
			return
		case name != strings.ToUpper(name):
			words = append(words, name)
		case strings.HasPrefix(word, "["):
			e.OptionalArgs = append(e.OptionalArgs, argument)
		default:
			e.RequiredArgs = append(e.RequiredArgs, argument)
		}
	}
	e.setName(words)
}

func (e *Entry) setName(words []string) {
	e.Name, e.Namespace = strings.Join(words, "."), strings.Join(words[:len(words)-1], ".")
}

const marketHelp = "a Kalshi ticker; a Polymarket slug, condition id or token id; or a market's page URL"

// argumentHelp describes each argument that a usage line may name.
var argumentHelp = map[string]string{
	"MARKET":  marketHelp,
	"A":       marketHelp,
	"B":       marketHelp,
	"QTY":     "a number of contracts",
	"CENTS":   "a YES price in cents, such as 42 or 42.5",
	"ID":      "an id, or any unique prefix of it",
	"FILE":    "the path of a file",
	"WORDS":   "words that must all match",
	"NAME":    "a name",
	"VALUE":   "a number",
	"TASK":    "what you want to do, in plain words",
	"COMMAND": "a command's words, such as: intent buy",
	"TEXT":    "free text",
	"URL":     "an https URL",
	"SHELL":   "bash, zsh or fish",
	"NODE=P":  "a node's id and its probability, such as n1.2=0.4",
}
