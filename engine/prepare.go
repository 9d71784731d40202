package engine

import (
	"slices"

	"github.com/sf-engine/sf/market"
)

// Every order takes one path: it is signed, its identity is made durable, and
// only then may it be sent. Doing the first two before the tick that wants the
// order is what makes sending it a single write.

func (s *stake) newOrder(r market.Request, source Source) *order {
	o := &order{stake: s}
	o.ID, o.Request, o.Place, o.Source, o.Created = s.e.newID(), r, s.Place, source, s.e.now
	o.task.run = o.tend
	s.e.orders.add(o)
	return o
}

// prepare starts an order on its way to Ready. A paper order needs no signature
// and cannot outlive us, so it is ready at once.
func (s *stake) prepare(r market.Request, source Source, urgent bool) *order {
	o := s.newOrder(r, source)
	o.urgent = urgent
	s.prepared = append(s.prepared, o)
	s.orders = slices.Grow(s.orders, len(s.prepared)) // so that sending allocates nothing
	if s.Mode == Paper {
		o.State, o.VenueID = Ready, o.ID.String()
		s.e.orders.add(o)
	} else {
		s.e.askGateway(Prepare, o)
	}
	return o
}

func (o *order) signed(named *market.Order) {
	o.Identity, o.VenueID, o.State, o.stored = named.Identity, named.VenueID, Storing, true
	o.stake.e.orders.add(o)
	o.stake.e.touch(o)
	o.stake.e.wake(&o.task)
}

// discard forgets an order that was never sent.
func (o *order) discard() {
	if o.dropped || !o.State.unsent() {
		return
	}
	s := o.stake
	o.dropped = true
	s.prepared = without(s.prepared, o)
	s.e.orders.remove(o)
	if o.Mode == Live {
		s.e.askGateway(Discard, o)
	}
	if o.stored {
		s.e.touchLightly(o)
	}
}

// send lets a Ready order go. The caller has passed it through the risk gate and
// paid its rate budget, in this step.
func (o *order) send() {
	s, e := o.stake, o.stake.e
	o.State, o.SentAt, o.Updated, o.leasedAt = Sent, e.now, e.now, e.now
	e.askGateway(Send, o)
	o.countSent()
	s.prepared, s.orders = without(s.prepared, o), append(s.orders, o)
	o.showInBook()
	s.recount()
	e.touch(o)
	e.wakeIn(&o.task, answerLimit)
	if o.Guarded {
		s.account.startHeartbeat()
	}
}

func (o *order) tendUnsent() {
	e, life := o.stake.e, o.stake.account.Terms.PreparedLife
	switch {
	case o.Source == Manual:
		o.sendManual()
	case life == 0:
	case !o.aged():
		e.wakeBy(&o.task, o.Created.Add(life))
	default:
		o.tellOwner()
	}
}

// aged reports whether an unsent order is due to be signed anew.
func (o *order) aged() bool {
	life := o.stake.account.Terms.PreparedLife
	return life != 0 && o.stake.e.now.Sub(o.Created) >= life
}

// spoiled reports whether it is too old to send, as after the machine has slept.
// Until then an aged order stands in while its successor is signed.
func (o *order) spoiled() bool {
	life := o.stake.account.Terms.PreparedLife
	return o.dropped || life != 0 && o.stake.e.now.Sub(o.Created) >= life+life/2
}

// stock is the unsent orders that one quote or intent keeps in one stake.
type stock struct {
	stake   *stake
	owner   owner
	ownerID market.ID
	source  Source
	orders  []*order
}

// ready returns an order for r that can be sent now. Failing that it has one
// prepared, and the owner hears when it is ready.
func (k *stock) ready(r market.Request) *order {
	pending := false
	for _, o := range k.orders {
		if o.Request == r && o.State.unsent() && !o.spoiled() {
			if o.State == Ready {
				return o
			}
			pending = true
		}
	}
	// The refusal may have been of a signing, which would otherwise be asked for again at once.
	if pending || k.stake.e.now < k.stake.account.heldUntil {
		return nil
	}
	if o := k.add(r, true); o.State == Ready {
		return o
	}
	return nil
}

func (k *stock) add(r market.Request, urgent bool) *order {
	o := k.stake.prepare(r, k.source, urgent)
	o.owner, o.Owner = k.owner, k.ownerID
	k.orders = append(k.orders, o)
	return o
}

// keep makes the stock one fresh order for each wanted request, and no others.
func (k *stock) keep(wanted []market.Request) {
	if k.stake.Mode == Paper || !k.stake.account.synced || !k.stake.e.liveAllowed || k.stake.account.Stopped != "" {
		wanted = nil
	}
	for _, r := range wanted {
		if k.fresh(r) == nil && k.stake.e.now >= k.stake.retryAt && k.stake.e.now >= k.stake.account.heldUntil {
			k.add(r, false)
		}
	}
	for _, o := range k.orders {
		if !o.State.unsent() {
			continue
		}
		if successor := k.fresh(o.Request); o.spoiled() || !slices.Contains(wanted, o.Request) || o != successor && successor != nil && successor.State == Ready {
			o.discard()
		}
	}
	k.orders = slices.DeleteFunc(k.orders, func(o *order) bool { return o.dropped || !o.State.unsent() })
}

func (k *stock) fresh(r market.Request) *order {
	for _, o := range k.orders {
		if o.Request == r && o.State.unsent() && !o.dropped && !o.aged() {
			return o
		}
	}
	return nil
}
