package engine

import "github.com/sf-engine/sf/market"

// Adoption is the taking of a venue's holding in place of the ledger's. A venue can
// show a holding before it lists the fills behind it, and those must not count twice.
type Adoption struct {
	// Read is when the venue showed the holding.
	Read market.Time `json:"readAt"`
	// Replaced is the ledger as it would be without the adoption.
	Replaced Ledger `json:"replaced"`
}

func (s *stake) adopt(venue market.Holding, read market.Time) {
	s.Adoption, s.difference = Adoption{Read: read, Replaced: s.Ledger}, difference{}
	s.replace(venue)
	s.ledgerChanged(false)
}

// enter books a fill, unless it came with an adopted holding. Once fills explain all
// of that holding, their exact cost takes the place of the venue's figure.
func (s *stake) enter(f market.Fill, source Source) (basis market.Cash) {
	a, netted := &s.Adoption, s.m.terms.Netted
	if a.Read == 0 {
		return s.book(f, netted)
	}
	basis = a.Replaced.book(f, netted)
	delivered := f.Status == market.Delivered || f.Status == market.Confirmed
	if source != Elsewhere || !delivered || f.Time >= a.Read {
		return s.book(f, netted)
	}
	if s.Fees += f.Fee; a.Replaced.Held == s.Held {
		s.Ledger, s.Adoption = a.Replaced, Adoption{}
	}
	return basis
}

// takeBack undoes the entry of a fill that has failed.
func (s *stake) takeBack(f *Fill) {
	s.reverse(f.Fill, f.Basis, s.m.terms.Netted)
	if s.Adoption.Read != 0 {
		s.Adoption.Replaced.reverse(f.Fill, f.Basis, s.m.terms.Netted)
	}
}
