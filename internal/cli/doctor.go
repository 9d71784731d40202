package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/doctor"
	"github.com/sf-engine/sf/internal/manifest"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

type diagnosis struct {
	// OK is false if any check has failed.
	OK     bool           `json:"ok"`
	Checks []doctor.Check `json:"checks"`
	Agent  *agentAdvice   `json:"agent,omitempty"`
}

// agentAdvice is what a program needs before it plans anything.
type agentAdvice struct {
	Policy []classRuling `json:"policy"`
	// CanTrade is whether any of Venues would take a live order from this caller.
	CanTrade bool          `json:"canTrade"`
	Venues   []venueRuling `json:"venues"`
	Next     []nextCommand `json:"next"`
}

type classRuling struct {
	Class   policy.Class `json:"class"`
	Allowed bool         `json:"allowed"`
	Reason  string       `json:"reason,omitempty"`
}

type venueRuling struct {
	Venue    market.Venue `json:"venue"`
	CanTrade bool         `json:"canTrade"`
	// BlockedBy has the ids of checks, and "policy".
	BlockedBy []string `json:"blockedBy"`
}

type nextCommand struct {
	Command string `json:"command"`
	Reason  string `json:"reason"`
	// RequiresHuman is set if it does more than read.
	RequiresHuman bool `json:"requiresHuman"`
}

func (in *invocation) doctorCommand() *cobra.Command {
	var agent bool
	var options doctor.Options
	return define(in, command[diagnosis]{
		use: "doctor", short: "Check the setup, the store, the daemon and the venues, with a remedy for each fault",
		access: diagnoses,
		long: "It checks this machine, and asks each venue for something public to measure the round trip and the clock.\n" +
			"--deep also reads the whole store and signs in to each account, which creates a wallet's Polymarket\n" +
			"API credentials if it has none. No order is placed. It exits 0 whatever it finds: the verdict is `ok`.",
		examples: []example{
			{"sf doctor", "Find out why something does not work"},
			{"sf doctor --agent --deep --json", "Check everything, and learn what this caller may do"},
		},
		flags: func(flags *pflag.FlagSet) {
			flags.BoolVar(&options.Deep, "deep", false, "check the store's integrity, and the accounts at the venues")
			flags.BoolVar(&agent, "agent", false, "add the policy in force, whether it could trade, and the next commands")
		},
		run: func(ctx context.Context, _ []string) (d diagnosis, err error) {
			overview, err := doctor.Look(ctx, in.getenv)
			if err != nil {
				return d, err
			}
			options.NoAccounts = in.policy.Refusal(readsAccount.About(policy.Diagnostic))
			d.Checks = overview.Examine(ctx, options)
			if d.OK = doctor.Passed(d.Checks); agent {
				d.Agent = in.advise(overview, d.Checks)
			}
			return d, context.Cause(ctx)
		},
		print: printDiagnosis,
	})
}

func (in *invocation) advise(overview *doctor.Overview, checks []doctor.Check) *agentAdvice {
	a := &agentAdvice{Next: in.nextCommands(checks)}
	for _, access := range []policy.Access{readsMarkets, readsAccount, writesHome, runs, trades} {
		ruling := classRuling{Class: access.Level, Reason: in.policy.Refusal(access)}
		if ruling.Allowed = ruling.Reason == ""; access.Level == policy.None {
			ruling.Class = access.Topics[0]
		}
		a.Policy = append(a.Policy, ruling)
	}
	for _, v := range overview.Venues {
		blockers := overview.Blockers(checks, v.Venue)
		if in.policy.Refusal(trades) != "" {
			blockers = append(blockers, "policy")
		}
		a.Venues = append(a.Venues, venueRuling{Venue: v.Venue, CanTrade: len(blockers) == 0, BlockedBy: blockers})
		a.CanTrade = a.CanTrade || len(blockers) == 0
	}
	return a
}

// nextCommands is those that the remedies name, for failures first, and then the guide.
func (in *invocation) nextCommands(checks []doctor.Check) (next []nextCommand) {
	commands, quoted := in.manifest(policy.Policy{}), regexp.MustCompile("`(sf [^`]+)`")
	only := func(status doctor.Status) []doctor.Check {
		return slices.DeleteFunc(slices.Clone(checks), func(c doctor.Check) bool { return c.Status != status })
	}
	for _, c := range slices.Concat(only(doctor.Fail), only(doctor.Warn)) {
		for _, match := range quoted.FindAllStringSubmatch(c.Remedy, -1) {
			entry := manifest.Find(commands, match[1])
			if entry != nil && !slices.ContainsFunc(next, func(n nextCommand) bool { return n.Command == match[1] }) {
				next = append(next, nextCommand{match[1], c.ID + ": " + c.Detail, entry.SideEffectLevel != policy.None})
			}
		}
	}
	return append(next, nextCommand{Command: "sf guide --agent", Reason: "the playbooks"})
}

func printDiagnosis(w io.Writer, d diagnosis) {
	counts := map[doctor.Status]int{}
	table := text.NewTable(w)
	for _, c := range d.Checks {
		counts[c.Status]++
		if table.Row(string(c.Status), c.ID, c.Detail); c.Remedy != "" {
			table.Row("", "", "→ "+c.Remedy)
		}
	}
	table.Flush()
	fmt.Fprintf(w, "\n%d ok, %d warned, %d failed, %d skipped.\n", counts[doctor.OK], counts[doctor.Warn], counts[doctor.Fail], counts[doctor.Skipped])
	if d.Agent != nil {
		fmt.Fprintln(w)
		printAdvice(w, d.Agent)
	}
}

func printAdvice(w io.Writer, a *agentAdvice) {
	table := text.NewTable(w)
	for _, ruling := range a.Policy {
		table.Row(string(ruling.Class), cmp.Or(ruling.Reason, "allowed"))
	}
	for _, v := range a.Venues {
		if v.CanTrade {
			table.Row(string(v.Venue), "can trade")
		} else {
			table.Row(string(v.Venue), "cannot trade: "+strings.Join(v.BlockedBy, ", "))
		}
	}
	for _, next := range a.Next {
		table.Row("next", next.Command)
	}
	table.Flush()
}
