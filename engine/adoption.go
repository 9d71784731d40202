package engine

import "github.com/sf-engine/sf/market"

// Adoption is the taking of a venue's holding in place of the ledger's. A venue can
// show a holding before it lists the fills behind it, and those must not count twice.
type Adoption struct {
	// Read is when we saw the holding. An older fill is taken to be in it.
	Read market.Time `json:"readAt"`
	// Presumed is the YES less the NO of such fills. The holding may have been the
	// one to trail, and then the venue soon shows just that much more.
	Presumed market.Size `json:"presumed,omitempty"`
	// Replaced is the ledger that there was before, with every fill since.
	Replaced Ledger `json:"replaced"`
}

func (s *stake) adopt(venue market.Holding, read market.Time) {
	if s.Adoption.Read == 0 {
		s.Adoption.Replaced = s.Ledger
	}
	s.Adoption.Read, s.Adoption.Presumed, s.difference = read, 0, difference{}
	s.replace(venue)
	s.ledgerChanged(false)
}

// outliveAdoption forgets one whose fills would all have been listed by now.
func (s *stake) outliveAdoption() {
	if s.Adoption.Read != 0 && s.Adoption.Read < s.account.Horizon {
		s.Adoption = Adoption{}
		s.e.touchLightly(s)
	}
}

// presumedWrongly reports whether a holding differs from the ledger's by the fills
// that were taken to be in it.
func (s *stake) presumedWrongly(venue market.Holding) bool {
	return s.Adoption.Presumed != 0 && venue.Held[market.Yes]-venue.Held[market.No]-s.Net() == s.Adoption.Presumed
}

// enter books a fill of o, unless it came with an adopted holding. Once fills explain
// all of that holding, their exact cost takes the place of the venue's figure.
func (s *stake) enter(f market.Fill, o *order) (basis market.Cash) {
	a, netted := &s.Adoption, s.m.terms.Netted
	if a.Read == 0 {
		return s.book(f, netted)
	}
	basis = a.Replaced.book(f, netted)
	// A fill's time is by the venue's clock, so an order of ours is judged by its own as well.
	if f.Time >= a.Read || f.Status == market.Failed || o.Source != Elsewhere && o.SentAt >= a.Read {
		return s.book(f, netted)
	}
	s.Fees += f.Fee
	if a.Replaced.Held != s.Held || s.m.terms.Status == market.Settled {
		a.Presumed += f.Size * market.Size(f.Side.Sign())
		s.account.inquireBy(s.e.now)
		return basis
	}
	// The fee counts toward the day's loss. The rest only undoes the adoption, which did not.
	s.revalue(true)
	s.Ledger, s.Adoption = a.Replaced, Adoption{}
	s.revalue(false)
	return basis
}

// takeBack undoes the entry of a fill that has failed.
func (s *stake) takeBack(f *Fill) {
	s.reverse(f.Fill, f.Basis, s.m.terms.Netted)
	if s.Adoption.Read != 0 {
		s.Adoption.Replaced.reverse(f.Fill, f.Basis, s.m.terms.Netted)
	}
}
