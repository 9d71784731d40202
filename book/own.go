package book

import (
	"slices"

	"github.com/sf-engine/sf/market"
)

// ownLevel is our part of one level. The feed and the order replies race, so
// what we have resting and what the feed shows of it can differ for a moment.
// Taking out too little would make us chase our own order; taking out too much
// would hide someone else's. So shown moves toward resting only as the level
// itself is seen to move.
type ownLevel struct {
	price   market.Price
	resting market.Size
	shown   market.Size
}

// ownLevels is a slice because we rest at few prices.
type ownLevels []ownLevel

func (o ownLevels) find(p market.Price) *ownLevel {
	for i := range o {
		if o[i].price == p {
			return &o[i]
		}
	}
	return nil
}

func (o ownLevels) shown(p market.Price) market.Size {
	if level := o.find(p); level != nil {
		return level.shown
	}
	return 0
}

// follow credits us with a change in a level's total as far as one is expected,
// and returns the other traders' size before and after.
func (o ownLevels) follow(p market.Price, old, total market.Size) (before, after market.Size) {
	level := o.find(p)
	if level == nil {
		return old, total
	}
	before = old - level.shown
	expected := level.resting - level.shown
	level.shown += min(max(total-old, min(expected, 0)), max(expected, 0))
	level.shown = min(level.shown, total)
	return before, total - level.shown
}

// AddOwn notes that we are adding size at a price, or with a negative size
// taking it away. It takes effect as the feed shows the level change, or at
// SettleOwn.
func (b *Book) AddOwn(side market.Side, p market.Price, size market.Size) {
	l := &b.sides[side]
	if level := l.own.find(p); level != nil {
		level.resting += size
		return
	}
	l.own = append(l.own, ownLevel{price: p, resting: size})
}

// SettleOwn takes the feed to have caught up with every AddOwn at a price. Call
// it a moment after the last: the change may have been shown before it was noted.
func (b *Book) SettleOwn(side market.Side, p market.Price) Change {
	l := &b.sides[side]
	change := Change{Side: side, Price: p, Old: l.others(p)}
	if level := l.own.find(p); level != nil {
		level.shown = min(level.resting, l.size(p))
		l.own = slices.DeleteFunc(l.own, func(o ownLevel) bool { return o.price == p && o.resting == 0 })
	}
	change.New = l.others(p)
	return change
}
