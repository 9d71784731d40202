package engine

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sf-engine/sf/market"
)

// manualPatience is how long a manual order may wait to be sent. After that it is
// dropped: its price was chosen for a book that has moved on.
const manualPatience = 3 * time.Second

// Preview is the most that an order can cost, or the least that it can bring.
type Preview struct {
	// Value is at the limit price, before Fee. Fee is nil if the schedule is unknown.
	Value market.Cash  `json:"value"`
	Fee   *market.Cash `json:"maxFee"`
	// WorstCost is Value plus Fee for a buy, and Fee alone for a sale.
	WorstCost market.Cash `json:"worstCaseCost"`
	// Crosses is true if it would trade at once, and Available is how much of it would.
	Crosses   bool        `json:"crosses"`
	Available market.Size `json:"available"`
}

// Preview checks a manual order as Place would, and changes nothing. An error
// that is a *RefusedError comes with the preview.
func (e *Engine) Preview(mode Mode, marketID string, r market.Request) (Preview, error) {
	m, err := e.known(marketID)
	if err != nil {
		return Preview{}, err
	}
	s := e.stakeIn(m, mode)
	if err := s.checkTerms(&r); err != nil {
		return Preview{}, invalid("%s", err)
	}
	var preview Preview
	for level := range m.book.Walk(r.Side.Opposite()) {
		if r.Side.Better(level.Price, r.Price) {
			break
		}
		preview.Crosses, preview.Available = true, min(preview.Available+level.Size, r.Size)
	}
	preview.Value, preview.WorstCost = s.worstCost(&r)
	if m.fees.Known {
		preview.Fee = new(preview.WorstCost)
	}
	if !r.Sell {
		preview.WorstCost += preview.Value
	}
	if refused := s.admitManual(&r); refused != nil && !s.onlyQuotesCross(refused, &r) {
		return preview, refused
	}
	return preview, nil
}

// admitManual adds the checks against typing errors. Someone who wants out is not
// kept in by a book that we cannot see.
func (s *stake) admitManual(r *market.Request) *RefusedError {
	refused := s.check(r)
	if refused != nil && refused.Rule != RuleSelfTrade {
		return refused
	}
	if state, reason := s.m.book.State(); !s.m.book.Live() && !r.Sell {
		return refuse(RuleBookNotLive, "the book is %s: %s", state, reason)
	} else if s.m.book.Live() {
		refused = cmp.Or(s.e.checkThrough(r, s.m.tracker.Best(r.Side.Opposite()), "the best price"), refused)
	}
	return refused
}

// Place sends a manual order, once it is prepared and has passed the gate again.
// Follow it with Order.
func (e *Engine) Place(now market.Time, mode Mode, marketID string, r market.Request) (market.ID, error) {
	e.begin(now)
	defer e.finish()
	if _, err := e.Preview(mode, marketID, r); err != nil {
		return 0, err
	}
	o := e.stakeIn(e.byID[marketID], mode).prepare(r, Manual, true)
	e.wake(&o.task)
	return o.ID, nil
}

func (o *order) sendManual() {
	s := o.stake
	deadline := o.Created.Add(manualPatience)
	refused := cmp.Or(s.optedIn(), s.admitManual(&o.Request))
	switch late := s.e.now >= deadline; {
	case refused != nil && (late || !s.onlyQuotesCross(refused, &o.Request)):
		o.Rule = refused.Rule
		o.end(refused.Reason)
	case late && s.e.now < s.account.heldUntil:
		o.end("it was not sent: " + s.account.heldFor)
	case late:
		o.end("it waited too long to be sent, and was dropped")
	case refused != nil:
		s.makeWay()
	case o.State == Ready && s.account.spend(laneOf(&o.Request), &o.task):
		o.send()
		return
	}
	s.e.wakeBy(&o.task, deadline)
}

func laneOf(r *market.Request) lane {
	if r.Sell {
		return exits
	}
	return entries
}

// onlyQuotesCross reports whether an order was refused only because our own
// quotes are in its way. They can stand aside.
func (s *stake) onlyQuotesCross(refused *RefusedError, r *market.Request) bool {
	return refused.Rule == RuleSelfTrade && s.crossedBy(r, (*order).standing) == nil
}

// CancelOrder cancels the working order that a prefix of our id, or of the
// venue's, names. It may be one made elsewhere.
func (e *Engine) CancelOrder(now market.Time, prefix string) (market.ID, error) {
	e.begin(now)
	defer e.finish()
	var working, byVenueID []*order
	for _, d := range e.desks {
		for s := range d.eachStake {
			working = append(working, s.orders...)
		}
	}
	o, err := byPrefix("working order", prefix, working, func(o *order) market.ID { return o.ID })
	for _, candidate := range working {
		if prefix != "" && strings.HasPrefix(candidate.VenueID, prefix) {
			byVenueID = append(byVenueID, candidate)
		}
	}
	if errors.Is(err, ErrNotFound) && len(byVenueID) == 1 {
		o, err = byVenueID[0], nil
	}
	if err != nil {
		return 0, err
	}
	o.cancelByUser()
	return o.ID, nil
}

// cancelByUser also stops the order's owner, which would only place it again.
func (o *order) cancelByUser() {
	o.cancel(urgentCancels, "cancelled on request")
	if o.owner != nil {
		o.owner.overruled()
	}
}

// CancelAll cancels a mode's orders, in one market or with "" in all, and returns
// their ids. Those made elsewhere are left unless everyones is set.
func (e *Engine) CancelAll(now market.Time, mode Mode, marketID string, everyones bool) (ids []market.ID) {
	e.begin(now)
	defer e.finish()
	for s := range e.desks[mode].eachStake {
		if marketID != "" && s.MarketID != marketID {
			continue
		}
		for _, o := range slices.Clone(s.orders) {
			if o.State.working() && (everyones || o.Source != Elsewhere) {
				o.cancelByUser()
				ids = append(ids, o.ID)
			}
		}
	}
	return ids
}

func (d *desk) cancelWhere(reason string, chosen func(*order) bool) {
	for s := range d.eachStake {
		for _, o := range slices.Concat(s.orders, s.prepared) {
			if chosen(o) && (!o.State.unsent() || o.Source == Manual) {
				o.cancel(urgentCancels, reason)
			}
		}
	}
}
