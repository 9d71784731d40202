package engine

import "github.com/sf-engine/sf/market"

// orderIndex finds an order by any of its names.
type orderIndex struct {
	byID   map[market.ID]*order
	byName map[orderName]*order
}

// orderName is an identity or a venue's order id.
type orderName struct {
	account *account
	name    string
}

func newOrderIndex() orderIndex {
	return orderIndex{byID: map[market.ID]*order{}, byName: map[orderName]*order{}}
}

func (x *orderIndex) add(o *order) {
	x.byID[o.ID] = o
	for _, name := range o.names() {
		if name.name != "" {
			x.byName[name] = o
		}
	}
}

func (x *orderIndex) remove(o *order) {
	delete(x.byID, o.ID)
	for _, name := range o.names() {
		if x.byName[name] == o {
			delete(x.byName, name)
		}
	}
	o.stake.e.unschedule(&o.task)
}

func (o *order) names() [2]orderName {
	return [2]orderName{{o.stake.account, o.Identity}, {o.stake.account, o.VenueID}}
}

func (x *orderIndex) find(a *account, named *market.Order) *order {
	if o := x.byID[named.ID]; o != nil {
		return o
	}
	// A client order id is the venue's to hand out again once its order is done.
	if o := x.byName[orderName{a, named.Identity}]; o != nil && (o.VenueID == "" || o.VenueID == named.VenueID) {
		return o
	}
	return x.byName[orderName{a, named.VenueID}]
}
