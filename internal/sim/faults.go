package sim

import (
	"errors"
	"fmt"
	"time"

	"github.com/sf-engine/sf/internal/sim/fault"
)

// Fault asks a venue to misbehave. The kinds are listed in docs/simulator.md.
type Fault struct {
	Venue   string  `json:"venue"` // every venue that has the fault, if empty
	Kind    string  `json:"kind"`
	Count   int     `json:"count,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	// Route aims drop-reply, drop-request, delay-reply or rate-limit at the requests whose
	// "METHOD path" contains it.
	Route string `json:"route,omitempty"`
}

// Fault makes a venue misbehave.
func (s *Server) Fault(f Fault) (err error) {
	kind, span := fault.Kind(f.Kind), time.Duration(f.Seconds*float64(time.Second))
	if f.Count < 0 || span.Abs() > 24*time.Hour || span < 0 && kind != fault.ClockSkew {
		return errors.New("count must not be negative, and seconds must be 0 to 86400 (either way for clock-skew)")
	}
	err = fmt.Errorf("unknown venue %q: use kalshi or polymarket", f.Venue)
	for _, v := range s.venues() {
		if f.Venue != "" && f.Venue != v.name {
			continue
		}
		if refusal := kind.Check(v.name); refusal == nil {
			s.inflict(v, fault.Fault{Kind: kind, Count: f.Count, Span: span, Route: f.Route})
			err = nil
		} else if err != nil {
			err = refusal
		}
	}
	return err
}

func (s *Server) inflict(v venue, f fault.Fault) {
	if f.Kind == fault.CloseIdle {
		s.traffic.closeIdle(v.name)
	}
	s.world.Do(func() {
		v.host.Faults.Arm(f)
		v.Strike(f.Kind)
		if f.Kind == fault.Disconnect {
			v.host.Disconnect()
		}
	})
}
