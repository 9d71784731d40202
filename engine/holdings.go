package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// Reads trail writes, so a position differs only after this long.
const lastingDifference = 10 * time.Second

// difference is a disagreement between the ledger and the venue in one market.
type difference struct {
	venue   market.Holding
	read    market.Time // when it showed that
	ours    [2]market.Size
	since   market.Time // zero if they agree
	emptied market.Time // when it had first lasted with the venue showing nothing
	lasting bool
}

func (a *account) compareHoldings(st *market.Statement) {
	listed := map[*stake]market.Holding{}
	for _, h := range st.Holdings {
		if m := a.e.byID[h.MarketID]; m != nil {
			listed[a.e.stakeIn(m, Live)] = h
		}
	}
	for _, s := range a.stakes {
		s.outliveAdoption()
		s.compare(listed[s], min(st.Began, st.AsOf))
	}
}

func (s *stake) compare(venue market.Holding, asOf market.Time) {
	d := &s.difference
	if s.m.terms.Status == market.Settled || s.agrees(venue.Held) {
		*d = difference{}
		return
	}
	// Where we have neither traded nor can have, the venue's figures are all there is.
	follows := !s.Traded && !slices.ContainsFunc(s.orders, func(o *order) bool { return o.Source != Elsewhere })
	filledLately := slices.ContainsFunc(s.account.fillLog, func(f *fill) bool { return f.stake == s && asOf.Sub(f.Time) < lastingDifference })
	// Later, a difference may be a fill on its way to us, or a settlement, and must last.
	firstLook := !s.account.synced && (s.Flat() || venue.Held != [2]market.Size{})
	lasted := d.since != 0 && d.ours == s.Held && asOf.Sub(d.since) >= lastingDifference
	empty := venue.Held == [2]market.Size{}
	if lasted && empty && d.emptied == 0 {
		d.emptied = s.e.now
	}
	switch {
	case s.e.over(s.m.terms) && empty:
		// The venue has paid it out; the result is on its way.
		*d = difference{}
		s.e.askFeed(Refresh, s.m)
	case lasted && empty && !d.lasting && s.m.fetched < d.emptied && asOf.Sub(d.emptied) < lastingDifference:
		// The earlier readings may only have been behind, and this one show a payout.
		// Newer terms will tell, if they come in time.
		s.e.askFeed(Refresh, s.m)
		s.account.inquireBy(s.e.now.Add(inquiryGap))
	case follows && !filledLately && (firstLook || lasted), s.presumedWrongly(venue):
		s.adopt(venue, s.e.now)
	case d.since == 0 || d.ours != s.Held:
		// A ledger that has moved since is compared afresh: the venue may only be behind.
		*d = difference{venue: venue, read: s.e.now, ours: s.Held, since: s.e.now, lasting: d.lasting}
		if empty {
			s.e.askFeed(Refresh, s.m) // it may have settled unheard
		}
		s.account.inquireBy(s.e.now.Add(missGap))
	case d.lasting:
		d.venue, d.read = venue, s.e.now
	case !lasted:
		s.account.inquireBy(s.e.now.Add(missGap))
	default:
		d.venue, d.read, d.lasting = venue, s.e.now, true
		s.e.announce(Event{Kind: PositionDiffers}, s.m, "%s", s.describeDifference())
	}
}

// agrees allows for dust, and for trades that the venue has yet to settle.
func (s *stake) agrees(venue [2]market.Size) bool {
	if venue == s.Held {
		return true
	}
	low, high := s.Held, s.Held
	for _, f := range s.account.fillLog {
		if f.stake != s || f.Status.Final() {
			continue
		}
		if f.Sell {
			high[f.Outcome()] += f.Size
		} else {
			low[f.Outcome()] -= f.Size
		}
	}
	for o, held := range venue {
		if held < low[o]-dust || held > high[o]+dust {
			return false
		}
	}
	return true
}

func (s *stake) describeDifference() string {
	venue := s.difference.venue.Held
	return fmt.Sprintf("the ledger holds %s YES and %s NO, but the venue shows %s YES and %s NO",
		s.Held[market.Yes], s.Held[market.No], venue[market.Yes], venue[market.No])
}

// AcceptVenuePosition ends a difference by taking the venue's figures, as is
// right after a transfer, a merge or a trade that we could not see.
func (e *Engine) AcceptVenuePosition(now market.Time, marketID string) error {
	e.begin(now)
	defer e.finish()
	m, err := e.known(marketID)
	if err != nil {
		return err
	}
	s := m.stakes[Live]
	if s == nil || s.difference.since == 0 {
		return invalid("the ledger and the venue agree on %s", m.terms.Name)
	}
	s.adopt(s.difference.venue, s.difference.read)
	return nil
}
