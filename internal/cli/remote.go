package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/manifest"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/userjson"
)

// proxy runs commands for a program that reaches us over MCP or HTTP, under a policy.
// Each call is an invocation of its own, with no terminal.
type proxy struct {
	parent *invocation
	cfg    *config.Config // of the daemon that it is in, or nil
	policy policy.Policy

	callable, offered []manifest.Entry
}

func (in *invocation) newProxy(p policy.Policy, cfg *config.Config) *proxy {
	// A daemon that serves calls is not started by them.
	uncallable := func(e manifest.Entry) bool { return !e.Callable() || cfg != nil && e.LongRunning }
	return &proxy{
		parent: in, cfg: cfg, policy: p,
		callable: slices.DeleteFunc(in.manifest(policy.Policy{}), uncallable), offered: slices.DeleteFunc(in.manifest(p), uncallable),
	}
}

// Commands lists those that the policy permits.
func (p *proxy) Commands() []manifest.Entry { return p.offered }

// Policy is what the proxy holds its callers to.
func (p *proxy) Policy() policy.Policy { return p.policy }

// Call returns what a command prints under --json, what it says beside that, and its exit status.
func (p *proxy) Call(ctx context.Context, name string, input json.RawMessage) (result []byte, notes string, exitStatus int) {
	var stdout, stderr bytes.Buffer
	in := &invocation{stdin: strings.NewReader(""), stdout: &stdout, stderr: &stderr, getenv: p.parent.getenv, json: true}
	in.inherited, in.traceFile = p.policy, p.parent.traceFile
	if p.cfg != nil {
		in.loaded = new(*p.cfg)
	}
	if line, err := p.commandLine(name, input); err != nil {
		exitStatus = in.fail(fault.From(err))
	} else {
		exitStatus = in.run(ctx, line)
	}
	return stdout.Bytes(), strings.TrimSpace(stderr.String()), exitStatus
}

func (p *proxy) commandLine(name string, text json.RawMessage) ([]string, error) {
	i := slices.IndexFunc(p.callable, func(e manifest.Entry) bool { return e.Name == name })
	if i < 0 {
		return nil, fault.New(fault.Usage, "there is no command %.60q that can be called", name)
	}
	var input manifest.Input
	if len(bytes.TrimSpace(text)) > 0 {
		if err := userjson.Decode(text, &input); err != nil {
			return nil, fault.New(fault.Usage, "the input cannot be read: %w", err).WithHint("Send one JSON object. See `sf describe %s`.", name)
		}
	}
	line, err := p.callable[i].CommandLine(input)
	if err != nil {
		return nil, fault.New(fault.Usage, "%w", err).WithHint("See `sf describe %s`.", name)
	}
	return line, nil
}
