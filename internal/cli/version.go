package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// A release sets these, with -ldflags "-X github.com/sf-engine/sf/internal/cli.version=...".
var version, commit string

type buildVersion struct {
	Version string  `json:"version"`
	Commit  *string `json:"commit"`
	Go      string  `json:"go"`
}

func (in *invocation) versionCommand() *cobra.Command {
	return define(in, command[buildVersion]{
		use:      "version",
		access:   diagnoses,
		short:    "Print the version",
		examples: []example{{"sf version", "what to quote in a bug report"}},
		run:      func(context.Context, []string) (buildVersion, error) { return thisBuild(), nil },
		print: func(w io.Writer, v buildVersion) {
			built := v.Go
			if v.Commit != nil {
				built = fmt.Sprintf("commit %.12s, %s", *v.Commit, v.Go)
			}
			fmt.Fprintf(w, "sf %s (%s)\n", v.Version, built)
		},
	})
}

func thisBuild() buildVersion {
	v, revision := buildVersion{Version: version, Go: runtime.Version()}, commit
	if info, ok := debug.ReadBuildInfo(); ok {
		v.Version = cmp.Or(version, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = cmp.Or(commit, setting.Value)
			}
		}
	}
	if revision != "" {
		v.Commit = &revision
	}
	return v
}
