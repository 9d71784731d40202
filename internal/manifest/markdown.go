package manifest

import (
	"fmt"
	"io"
	"strings"
)

// WriteMarkdown writes the reference of some commands.
func WriteMarkdown(w io.Writer, entries []Entry) {
	cell := strings.NewReplacer("|", `\|`, "\n", " ").Replace
	for i, e := range entries {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "## %s\n\n%s. Class: `%s`.\n", e.Command, e.Description, e.SideEffectLevel)
		if e.Details != "" {
			fmt.Fprintf(w, "\n%s\n", e.Details)
		}
		fmt.Fprint(w, "\n```sh\n")
		for _, example := range e.Examples {
			fmt.Fprintf(w, "%s  # %s\n", example.Command, example.Purpose)
		}
		fmt.Fprint(w, "```\n")
		if len(e.Options) > 0 {
			fmt.Fprint(w, "\n| Flag | Default | Meaning |\n|---|---|---|\n")
		}
		for _, o := range e.Options {
			fmt.Fprintf(w, "| `--%s` | %s | %s |\n", cell(strings.TrimSuffix(o.Name+" "+o.Type, " bool")), o.Default, cell(o.Description))
		}
	}
}
