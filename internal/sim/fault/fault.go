// Package fault names the ways in which a simulated venue can misbehave, and remembers which are due.
package fault

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
)

// Kind is the name of a fault.
type Kind string

// The faults, as docs/simulator.md describes them.
const (
	Clear           Kind = "clear"
	ClockSkew       Kind = "clock-skew"
	CloseIdle       Kind = "close-idle"
	DelayReply      Kind = "delay-reply"
	DelayedMatch    Kind = "delayed-match"
	Disconnect      Kind = "disconnect"
	DropReply       Kind = "drop-reply"
	DropRequest     Kind = "drop-request"
	EmptySuccess    Kind = "empty-success"
	Error10         Kind = "error-10"
	Error25         Kind = "error-25"
	FailTrade       Kind = "fail-trade"
	FalseSuccess    Kind = "false-success"
	Freeze          Kind = "freeze"
	Gap             Kind = "gap"
	Garbage         Kind = "garbage"
	Geoblock        Kind = "geoblock"
	HangTrade       Kind = "hang-trade"
	Lag             Kind = "lag"
	MutePrivate     Kind = "mute-private"
	NoSnapshot      Kind = "no-snapshot"
	RateLimit       Kind = "rate-limit"
	RefuseConnect   Kind = "refuse-connect"
	Reject          Kind = "reject"
	Restart         Kind = "restart"
	RetiredEndpoint Kind = "retired-endpoint"
	VersionMismatch Kind = "version-mismatch"
)

type traits struct {
	only string        // the one venue that has the fault, if not both
	span time.Duration // unless the request gives its own
}

var kinds = map[Kind]traits{
	Clear: {}, CloseIdle: {}, Disconnect: {}, DropReply: {}, DropRequest: {}, Freeze: {}, Gap: {}, Garbage: {},
	NoSnapshot: {}, RateLimit: {}, RefuseConnect: {}, Reject: {}, RetiredEndpoint: {}, VersionMismatch: {},
	ClockSkew:    {span: 45 * time.Second},
	DelayReply:   {span: 2 * time.Second},
	Geoblock:     {span: time.Hour},
	Lag:          {span: 10 * time.Second},
	MutePrivate:  {span: 30 * time.Second},
	Restart:      {span: 2 * time.Second},
	Error10:      {only: "kalshi"},
	Error25:      {only: "kalshi"},
	DelayedMatch: {only: "polymarket", span: time.Second},
	EmptySuccess: {only: "polymarket"},
	FailTrade:    {only: "polymarket"},
	FalseSuccess: {only: "polymarket"},
	HangTrade:    {only: "polymarket"},
}

// Check says why a venue cannot have this fault, if it cannot.
func (k Kind) Check(venue string) error {
	t, known := kinds[k]
	if !known {
		return fmt.Errorf("unknown fault kind %q: use one of %v", k, slices.Sorted(maps.Keys(kinds)))
	}
	if t.only != "" && t.only != venue {
		return fmt.Errorf("fault %q exists only on %s", k, t.only)
	}
	return nil
}

// Fault is one request to misbehave.
type Fault struct {
	Kind  Kind
	Count int           // occasions, for a fault that is taken; 0 means 1
	Span  time.Duration // how long or how much; 0 means the kind's default
	Route string        // if set, the fault hits requests whose "METHOD path" contains it

	armed time.Time
}

// Set holds the faults that are due on one venue.
type Set struct {
	world *exchange.World
	due   map[Kind]*Fault
}

// NewSet returns a set with nothing due.
func NewSet(world *exchange.World) *Set { return &Set{world, map[Kind]*Fault{}} }

// Arm makes f due, in place of any earlier fault of its kind.
func (s *Set) Arm(f Fault) {
	if f.Kind == Clear {
		clear(s.due)
		return
	}
	if f.Span == 0 {
		f.Span = kinds[f.Kind].span
	}
	f.armed = s.world.Now()
	s.due[f.Kind] = &f
}

// Take uses up one occasion of a fault, and reports whether there was one.
func (s *Set) Take(kind Kind) bool {
	f := s.due[kind]
	if f == nil {
		return false
	}
	if f.Count--; f.Count <= 0 {
		delete(s.due, kind)
	}
	return true
}

// TakeFor is Take for a request. A fault with no route of its own hits the request if usual is set.
func (s *Set) TakeFor(kind Kind, request string, usual bool) bool {
	if f := s.due[kind]; f != nil && f.Route != "" {
		usual = strings.Contains(request, f.Route)
	}
	return usual && s.Take(kind)
}

// Span is the span of a due fault, or zero.
func (s *Set) Span(kind Kind) time.Duration {
	if f := s.due[kind]; f != nil {
		return f.Span
	}
	return 0
}

// Left is how much of a fault's span is still to pass, or zero.
func (s *Set) Left(kind Kind) time.Duration {
	if f := s.due[kind]; f != nil {
		return max(0, f.armed.Add(f.Span).Sub(s.world.Now()))
	}
	return 0
}

// Active reports whether a fault that lasts for its span is under way.
func (s *Set) Active(kind Kind) bool { return s.Left(kind) > 0 }
