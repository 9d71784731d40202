package engine

import (
	"cmp"
	"time"

	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

const (
	// buyLife is how long a buy lasts unless it is told otherwise. A sale lasts until the close.
	buyLife = 24 * time.Hour
	// MaxIntents bounds the intents that have not ended.
	MaxIntents = 1_000_000
)

// IntentPreview is what creating an intent would do.
type IntentPreview struct {
	// Limit is the worst price as things stand, in the outcome's own terms.
	Limit *market.Price `json:"limit"`
	// WorstCost is the most that a buy can cost at that limit, with fees.
	WorstCost market.Cash `json:"worstCaseCost"`
	// FiresAtOnce is set if its condition already holds.
	FiresAtOnce bool        `json:"firesAtOnce"`
	Expires     market.Time `json:"expiresAt"`
}

// PreviewIntent checks a new intent as AddIntent would, and changes nothing.
// Parent is the record of the intent that it comes after, if that has ended.
func (e *Engine) PreviewIntent(now market.Time, mode Mode, marketID string, spec intents.Spec, parent *Intent) (IntentPreview, error) {
	e.begin(now)
	it, err := e.draftIntent(mode, marketID, spec, parent)
	if err != nil {
		return IntentPreview{}, err
	}
	return it.preview(), nil
}

func (it *intent) preview() IntentPreview {
	preview := IntentPreview{Expires: it.Expires, WorstCost: it.worstCost(it.Quantity)}
	if limit, ok := it.Limit(it.stake.m.terms.Grid, it.setting()); ok {
		preview.Limit = new(it.Outcome().Price(limit))
	}
	if best, live := it.best(); live && it.left() > 0 {
		preview.FiresAtOnce = it.met(best)
	}
	return preview
}

// AddIntent stores an intent. It is armed while intents are on, and reserves nothing.
func (e *Engine) AddIntent(now market.Time, mode Mode, marketID string, spec intents.Spec, parent *Intent) (market.ID, error) {
	e.begin(now)
	defer e.finish()
	draft, err := e.draftIntent(mode, marketID, spec, parent)
	if err != nil {
		return 0, err
	}
	draft.ID, draft.Mark = e.newID(), 0
	it := e.newIntent(draft.stake, draft.Intent)
	if it.partner != nil {
		it.partner.OCO = it.ID
		e.touch(it.partner)
	}
	e.touch(it)
	e.wake(&it.stake.m.task)
	return it.ID, nil
}

// draftIntent returns an intent that is in no list and has no id.
func (e *Engine) draftIntent(mode Mode, marketID string, spec intents.Spec, parent *Intent) (*intent, error) {
	m, err := e.known(marketID)
	switch {
	case err != nil:
		return nil, err
	case e.over(m.terms):
		return nil, invalid("%s cannot be traded: %s", m.terms.Name, e.closure(m.terms))
	case len(e.intents) >= MaxIntents:
		return nil, invalid("there are already %d intents, which is the limit; cancel some first", MaxIntents)
	case spec.Trigger.Kind == intents.Edge && m.fairPrice() == nil:
		return nil, invalid("an edge trigger needs a fair price; set one for %s first", m.terms.Name)
	}
	if spec.Expires == 0 && !spec.Sell {
		spec.Expires = min(max(e.now, spec.Trigger.Time), market.Never.Add(-buyLife)).Add(buyLife)
	}
	if err := spec.Check(m.terms, e.now); err != nil {
		return nil, invalid("%s", err)
	}
	s := e.stakeIn(m, mode)
	it := &intent{Place: s.Place, Spec: spec, Created: e.now, stake: s}
	if spec.Trigger.Kind == intents.Trail {
		it.Mark = m.tracker.Best(spec.Watched())
	}
	if parent, err = it.relate(parent); err != nil {
		return nil, err
	}
	if spec.Sell {
		return it, it.checkHolding(parent)
	}
	return it, it.checkEntry()
}

// relate checks the intents that a new one names, and returns the one that it comes
// after. Joining half of a bracket puts it after the same entry.
func (it *intent) relate(endedParent *Intent) (*Intent, error) {
	e, parent := it.stake.e, endedParent
	if it.OCO != 0 {
		partner := e.intents[it.OCO]
		switch {
		case partner == nil || partner.End != "" || partner.complete():
			return nil, invalid("intent %s has ended, so there is no quantity to share", it.OCO.Short())
		case partner.Mode != it.Mode:
			return nil, invalid("a paper intent and a live one cannot share a quantity")
		case partner.Soft != "" || it.Soft != "":
			// While it waited for a yes, its partner would stand aside for it.
			return nil, invalid("an intent with a soft condition cannot share a quantity")
		case partner.OCO != 0:
			return nil, invalid("intent %s already shares its quantity with %s", it.OCO.Short(), partner.OCO.Short())
		case partner.Quantity != it.Quantity:
			return nil, invalid("two intents that share a quantity must both be for it, and %s is for %s", it.OCO.Short(), partner.Quantity)
		case it.After == it.OCO || it.After != 0 && it.After != partner.After:
			return nil, invalid("two intents that share a quantity must come after the same one, or after none")
		}
		it.After, it.PartnerFilled = partner.After, partner.Filled
		it.ParentFilled, it.ParentEnded = partner.ParentFilled, partner.ParentEnded
	}
	if running := e.intents[it.After]; running != nil {
		parent = &running.Intent
	}
	switch {
	case it.After == 0 || parent == nil && it.OCO != 0:
		return nil, nil
	case parent == nil || parent.ID != it.After:
		return nil, invalid("there is no intent %s to come after", it.After.Short())
	case parent.Mode != it.Mode:
		return nil, invalid("a paper intent and a live one cannot follow each other")
	case parent.End != "" && parent.Filled == 0:
		return nil, invalid("intent %s has ended with nothing filled", it.After.Short())
	}
	it.ParentFilled, it.ParentEnded = parent.Filled, e.intents[it.After] == nil
	return parent, nil
}

// checkHolding refuses to sell what is neither held nor being bought by the parent.
func (it *intent) checkHolding(parent *Intent) error {
	held, wanted := it.stake.Held[it.Outcome()], it.Quantity-it.PartnerFilled
	if parent != nil && parent.MarketID == it.MarketID && parent.Direction == market.Buying(it.Outcome()) && !it.ParentEnded {
		return nil
	}
	if it.ParentEnded {
		wanted = it.left()
	}
	if wanted > held {
		return refuse(RuleNoPosition, "selling %s %s needs a position, and %s are held", wanted, it.Outcome(), held)
	}
	return nil
}

// checkEntry holds a buy to the limits as they stand, and catches a mistyped price.
func (it *intent) checkEntry() error {
	s, e := it.stake, it.stake.e
	limit, ok := it.Limit(s.m.terms.Grid, it.setting())
	if !ok {
		return nil // it is checked when it fires
	}
	if it.Mode == Live && s.account.Read == 0 {
		return refuse(RuleNotReady, "the %s account has not been read yet", it.Venue)
	}
	r := it.order(limit, it.Quantity)
	if err := s.checkTerms(&r); err != nil {
		return invalid("%s", err)
	}
	reference, what := s.m.tracker.Best(it.Watched()), "the best price"
	if level, priced := it.Level(it.setting()); it.Trigger.Kind != intents.Now {
		if reference, what = level, "its trigger"; !priced {
			reference = 0
		}
	}
	if refused := cmp.Or(s.account.desk.checkHalt(), e.checkThrough(&r, reference, what), s.checkCaps(&r)); refused != nil {
		return refused
	}
	return nil
}
