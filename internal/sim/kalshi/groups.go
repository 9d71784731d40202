package kalshi

import (
	"cmp"
	"net/http"
	"slices"
	"time"
	"uuid"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const (
	groupWindow = 15 * time.Second
	maxGroups   = 100_000
)

// group is a fuse: once its orders fill more than its limit within the window, they are cancelled.
type group struct {
	id      string
	shard   int
	limit   exchange.Num
	fills   []groupFill
	tripped bool
}

type groupFill struct {
	at   time.Time
	size exchange.Num
}

func (g *group) count(now time.Time, size exchange.Num) {
	g.fills = append(g.fills, groupFill{now, size})
}

func (g *group) exceeded(now time.Time) bool {
	g.fills = slices.DeleteFunc(g.fills, func(f groupFill) bool { return now.Sub(f.at) > groupWindow })
	var total exchange.Num
	for _, f := range g.fills {
		total += f.size
	}
	return total > g.limit
}

func (v *Venue) tripGroups() {
	for _, g := range v.groups {
		if !g.tripped && g.exceeded(v.Now()) {
			v.trip(g, "triggered")
		}
	}
}

func (v *Venue) trip(g *group, event string) {
	g.tripped = true
	v.cancelWhere("", func(o *order) bool { return o.group == g })
	v.announceGroup(g, event)
}

func (v *Venue) announceGroup(g *group, event string) {
	v.broadcast(groupChannel, "", groupChannel, struct {
		Event  string `json:"event_type"`
		ID     string `json:"order_group_id"`
		Limit  string `json:"contracts_limit_fp"`
		Millis int64  `json:"ts_ms"`
	}{event, g.id, contracts(g.limit), v.Now().UnixMilli()})
}

func (v *Venue) findGroup(id string, shard int) *group {
	if at := slices.IndexFunc(v.groups, func(g *group) bool { return g.id == id && g.shard == shard }); at >= 0 {
		return v.groups[at]
	}
	return nil
}

func readGroup(r *wire.Request) (*group, *refusal) {
	var req struct {
		Whole int32  `json:"contracts_limit"`
		Limit string `json:"contracts_limit_fp"`
		Shard int    `json:"exchange_index"`
	}
	err := decode(r, &req)
	limit, counted := parseFixed(cmp.Or(req.Limit, contracts(exchange.Num(req.Whole)*exchange.One)), 2)
	if !counted || limit < exchange.One || limit > 1_000_000*exchange.One || req.Shard < 0 || req.Shard >= shards {
		err = cmp.Or(err, invalid("invalid_parameters"))
	}
	return &group{id: uuid.New().String(), shard: req.Shard, limit: limit}, err
}

func (v *Venue) createGroup(r *wire.Request) wire.Reply {
	g, err := readGroup(r)
	if len(v.groups) >= maxGroups {
		err = invalid("invalid_parameters").because("too many order groups")
	}
	if err := cmp.Or(v.chargeWrite(r, defaultCost, routing{index: &g.shard}), err); err != nil {
		return err.reply()
	}
	v.groups = append(v.groups, g)
	v.announceGroup(g, "created")
	return wire.Reply{Status: http.StatusCreated, Body: struct {
		ID         string `json:"order_group_id"`
		Subaccount int    `json:"subaccount"`
		Shard      int    `json:"exchange_index"`
	}{g.id, 0, g.shard}}
}

func (v *Venue) withGroup(act func(*wire.Request, *group) *refusal) wire.Handler {
	return func(r *wire.Request) wire.Reply {
		err := v.chargeWrite(r, defaultCost, queryRouting(r))
		if g := v.findGroup(r.PathValue("id"), int(r.Int("exchange_index"))); g == nil {
			err = cmp.Or(err, errNoGroup)
		} else if err == nil {
			err = act(r, g)
		}
		if err != nil {
			return err.reply()
		}
		return wire.OK(struct{}{})
	}
}

func (v *Venue) triggerGroup(_ *wire.Request, g *group) *refusal {
	v.trip(g, "triggered")
	return nil
}

func (v *Venue) resetGroup(_ *wire.Request, g *group) *refusal {
	g.tripped, g.fills = false, nil
	v.announceGroup(g, "reset")
	return nil
}

func (v *Venue) limitGroup(r *wire.Request, g *group) *refusal {
	wanted, err := readGroup(r)
	if err == nil {
		g.limit = wanted.limit
		v.announceGroup(g, "limit_updated")
		v.tripGroups()
	}
	return err
}

func (v *Venue) deleteGroup(_ *wire.Request, g *group) *refusal {
	v.trip(g, "deleted")
	v.groups = slices.DeleteFunc(v.groups, func(other *group) bool { return other == g })
	return nil
}

type groupJSON struct {
	ID      string   `json:"id,omitempty"`
	Limit   string   `json:"contracts_limit_fp"`
	Tripped bool     `json:"is_auto_cancel_enabled"`
	Shard   int      `json:"exchange_index"`
	Orders  []string `json:"orders,omitzero"`
}

func (g *group) render() groupJSON {
	return groupJSON{g.id, contracts(g.limit), g.tripped, g.shard, nil}
}

func (v *Venue) listGroups(*wire.Request) wire.Reply {
	return wire.OK(struct {
		Groups []groupJSON `json:"order_groups"`
	}{wire.Map(v.groups, (*group).render)})
}

func (v *Venue) getGroup(r *wire.Request) wire.Reply {
	at := slices.IndexFunc(v.groups, func(g *group) bool { return g.id == r.PathValue("id") })
	if at < 0 {
		return errNoGroup.reply()
	}
	members := wire.Filter(v.orders.Open, func(o *order) bool { return o.group == v.groups[at] })
	rendered := v.groups[at].render()
	rendered.ID, rendered.Orders = "", wire.Map(members, func(o *order) string { return o.ID })
	return wire.OK(rendered)
}
