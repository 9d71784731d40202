package cli

import (
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/manifest"
	"github.com/sf-engine/sf/internal/policy"
)

// declaration is a command as the policy, the manifest, MCP and the HTTP API all
// see it. There is no other list of commands, so none of them can drift.
type declaration struct {
	cmd       *cobra.Command
	details   string
	examples  []example
	access    policy.Access
	accessNow func(policy.Access) policy.Access
	undo      string
	result    reflect.Type

	stays, ungoverned, streams bool
}

func (d *declaration) name() string {
	return strings.Join(strings.Fields(d.cmd.CommandPath())[1:], ".")
}

func (d *declaration) entry() manifest.Entry {
	e := manifest.Entry{
		Description: d.cmd.Short, Details: d.details, LongRunning: d.stays, JSONStable: true,
		OutputModes: []string{"text"}, Options: []manifest.Option{}, Examples: []manifest.Example{},
	}
	e.SetUsage(d.cmd.Parent().CommandPath() + " " + d.cmd.Use)
	e.SetAccess(d.access)
	if !d.streams || !d.stays {
		e.OutputModes = append(e.OutputModes, "json")
	}
	if d.streams {
		e.OutputModes = append(e.OutputModes, "ndjson")
	}
	d.cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		_, usage := pflag.UnquoteUsage(flag)
		option := manifest.Option{Name: flag.Name, Type: flag.Value.Type(), Description: usage}
		if !slices.Contains([]string{"false", "[]"}, flag.DefValue) {
			option.Default = flag.DefValue
		}
		e.Options = append(e.Options, option)
	})
	for _, x := range d.examples {
		e.Examples = append(e.Examples, manifest.Example{Command: x.line, Purpose: x.purpose})
	}
	return e
}

// manifest describes the commands that p permits, by name.
func (in *invocation) manifest(p policy.Policy) (entries []manifest.Entry) {
	for _, d := range in.declared {
		if p.Refusal(d.access) == "" {
			entries = append(entries, d.entry())
		}
	}
	slices.SortFunc(entries, func(a, b manifest.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// addSchemas describes what each command prints under --json.
func (in *invocation) addSchemas(entries []manifest.Entry) error {
	failure, err := manifest.SchemaOf(reflect.TypeFor[fault.Document]())
	for i := 0; i < len(entries) && err == nil; i++ {
		d := in.declared[slices.IndexFunc(in.declared, func(d *declaration) bool { return d.name() == entries[i].Name })]
		entries[i].ErrorSchema = failure
		entries[i].ResponseSchema, err = manifest.SchemaOf(d.result)
	}
	return err
}
