package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/trace"
)

// What commands do. A write that can move a live order, such as a fair price, trades.
var (
	readsMarkets = policy.Access{Level: policy.None, Topics: []policy.Class{policy.MarketData}}
	readsCapture = readsMarkets.About(policy.Research, policy.Files)
	readsHome    = policy.Access{Level: policy.None, Topics: []policy.Class{policy.UserData}}
	readsAccount = policy.Access{Level: policy.None, Topics: []policy.Class{policy.UserData}, Keyed: true}
	diagnoses    = policy.Access{Level: policy.None, Topics: []policy.Class{policy.Diagnostic}}
	writesHome   = policy.Access{Level: policy.Write, Topics: []policy.Class{policy.UserData}}
	writesFile   = policy.Access{Level: policy.Write, Topics: []policy.Class{policy.Files}}
	runs         = policy.Access{Level: policy.Runtime}
	movesOrders  = policy.Access{Level: policy.Trade, Topics: []policy.Class{policy.UserData}}
	trades       = policy.Access{Level: policy.Trade, Topics: []policy.Class{policy.UserData}, Keyed: true}
)

// governance is the global flags that limit and record what is run.
type governance struct {
	allow, deny []string
	traceFile   string
	// inherited is the policy of the server on whose behalf a command runs.
	inherited policy.Policy
	policy    policy.Policy
}

func (g *governance) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVar(&g.allow, "allow", nil, "run only commands of these `CLASSES`")
	flags.StringArrayVar(&g.deny, "deny", nil, "refuse commands of these `CLASSES`")
	flags.StringVar(&g.traceFile, "record-trace", g.traceFile, "append what is run to `FILE`, without secrets")
}

// policyAllowing is the environment's and the flags' policy, with allow for --allow.
// Each can only narrow the others.
func (in *invocation) policyAllowing(allow string) (policy.Policy, error) {
	var faults [4]error
	p := in.inherited
	p, faults[0] = p.Deny("SF_DENY", in.getenv("SF_DENY"))
	p, faults[1] = p.Deny("--deny", strings.Join(in.deny, ","))
	p, faults[2] = p.Allow("SF_ALLOW", in.getenv("SF_ALLOW"))
	p, faults[3] = p.Allow("--allow", allow)
	if err := cmp.Or(faults[:]...); err != nil {
		return p, fault.New(fault.Usage, "%w", err)
	}
	// An empty variable in a script must not quietly allow everything.
	if slices.ContainsFunc(in.allow, func(list string) bool { return strings.Trim(list, ", ") == "" }) {
		return p, fault.New(fault.Usage, "--allow names no class").WithHint("For example: --allow read.")
	}
	return p, nil
}

// approval is what a person needs in order to decide on a command that policy refused.
type approval struct {
	Command         string       `json:"command"`
	SideEffectLevel policy.Class `json:"side_effect_level"`
	Reason          string       `json:"reason"`
	// InputsChecked is what has been verified. A refused command goes no further than this.
	InputsChecked []string `json:"inputs_checked"`
	Rollback      string   `json:"rollback"`
	RequiresHuman bool     `json:"requires_human"`

	// These are for the classes trade and runtime, as last stored. They are null if the
	// policy forbids reading them.
	Positions     []engine.PositionView `json:"positions"`
	ActiveIntents []engine.IntentView   `json:"active_intents"`
	Daemon        *daemonState          `json:"daemon_status,omitempty"`
	StopCommand   string                `json:"stop_command,omitempty"`
}

type daemonState struct {
	Running bool `json:"running"`
	PID     *int `json:"pid"`
	Quoting bool `json:"quoting"`
	Runtime bool `json:"runtime"`
}

// permit refuses what the policy forbids, with the packet for asking a person.
func (in *invocation) permit(ctx context.Context, access policy.Access, undo string) error {
	reason := in.policy.Refusal(access)
	if reason == "" {
		return nil
	}
	packet := approval{
		Command: in.commandLine(), SideEffectLevel: access.Level, Reason: reason, RequiresHuman: true,
		InputsChecked: []string{"the command exists", "its flags parse", "it has the right number of arguments"},
		Rollback:      cmp.Or(undo, "It cannot be undone by a command."),
	}
	if access.Level == policy.None {
		packet.Rollback = "None is needed: it changes nothing."
	}
	if access.Level == policy.Trade || access.Level == policy.Runtime {
		in.addTradingState(ctx, &packet)
	}
	refusal := fault.New(fault.Refused, "refused by policy: %s", reason).WithHint("Nothing was done. Ask a person to run it, or to change the policy.")
	var err error
	refusal.Approval, err = json.Marshal(packet)
	return cmp.Or[error](err, refusal)
}

// addTradingState reads the daemon or the store, and no venue.
func (in *invocation) addTradingState(ctx context.Context, packet *approval) {
	packet.StopCommand, packet.Daemon = "sf halt", &daemonState{}
	cfg, err := in.config()
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	positions, intents := []engine.PositionView{}, []engine.IntentView{}
	if _, err := os.Stat(app.StorePath(cfg.Home)); err == nil {
		client, err := daemon.Observe(ctx, cfg, false)
		if err != nil {
			return
		}
		defer client.Close()
		s, err := daemon.Call(ctx, client, ops.Status, app.Intents)
		if err != nil {
			return
		}
		positions, intents = s.Positions, s.Intents
		packet.Daemon = &daemonState{Running: s.PID != nil, PID: s.PID, Quoting: s.Quoting, Runtime: s.Runtime}
	}
	if !in.policy.Denies(policy.UserData) {
		packet.Positions, packet.ActiveIntents = positions, intents
	}
}

// commandLine is what was typed, short of anything that may be a secret.
func (in *invocation) commandLine() string { return trace.Redact("sf " + strings.Join(in.args, " ")) }

// govern runs a command if the policy permits, and records it if asked to.
func (in *invocation) govern(ctx context.Context, d *declaration, run func() error) (err error) {
	access := d.access
	if d.accessNow != nil {
		access = d.accessNow(access)
	}
	if in.traceFile != "" && !slices.Contains(in.args, "--"+spawnedFlag) {
		file, unwritable := trace.Open(in.traceFile)
		if unwritable != nil {
			return unwritable
		}
		record := trace.Record{Time: now(), Name: d.name(), Command: in.commandLine(), SideEffectLevel: access.Level}
		defer func() {
			record.End(err)
			if record.Subject = in.subject; file.Finish(&record) != nil {
				in.note("The trace could not be written to %s.", in.traceFile)
			}
		}()
	}
	if in.policy, err = in.policyAllowing(strings.Join(in.allow, ",")); err != nil {
		return err
	}
	if !d.ungoverned {
		if err := in.permit(ctx, access, d.undo); err != nil {
			return err
		}
	}
	return run()
}
