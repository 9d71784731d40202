package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// Match is the market of a capture that a user named.
type Match struct {
	Key     market.Key
	ID      string
	Outcome market.Outcome // No when the second token's id was typed
	// Assumed is set if the capture has no terms for the market.
	Assumed bool
	// FeesUnstated is set if it has no fee schedule for it, whatever Options.FeeRate is.
	FeesUnstated bool
}

// Find looks for any MARKET form among the markets played so far. Its error lists them.
func (p *Player) Find(text string) (Match, error) {
	const mostListed = 20
	var names []string
	for key, e := range p.markets.entries {
		if outcome, ok := venues.Matches(&e.names, text); ok {
			return Match{Key: market.Key(key), ID: e.id, Outcome: outcome, Assumed: e.assumed, FeesUnstated: e.feesUnstated}, nil
		}
		names = append(names, cmp.Or(e.names.Name, e.id))
	}
	if len(names) > mostListed {
		names = append(names[:mostListed], fmt.Sprintf("and %d more", len(names)-mostListed))
	}
	return Match{}, fault.New(fault.NotFound, "there is no market %.200q in the capture", text).
		WithHint("It has: %s.", cmp.Or(strings.Join(names, ", "), "no markets"))
}

// Naming reports whether a market may yet prove to have other names.
func (p *Player) Naming(key market.Key) bool {
	return slices.Contains(p.markets.unpaired, p.markets.entries[key])
}

// directory is the markets of a capture, by key.
type directory struct {
	entries []*entry
	keys    map[string]market.Key
	// unpaired are known by one token, while frames are searched for their other names.
	unpaired []*entry
	parser   fastjson.Parser
}

type entry struct {
	id           string
	names        market.Market // its terms, with the names that frames have given since
	assumed      bool
	feesUnstated bool
	searched     int
}

// mostSearched bounds the frames that are parsed a second time for one market's
// names. Every price change names both tokens, so a few are enough unless the
// market is silent; after that it answers only to the names already seen.
const mostSearched = 10_000

func (d *directory) add(terms *market.Market) market.Key {
	key, known := d.keys[terms.ID]
	if !known {
		key = market.Key(len(d.entries))
		d.keys[terms.ID], d.entries = key, append(d.entries, nil)
	}
	d.entries[key] = &entry{id: terms.ID, names: *terms, feesUnstated: !terms.Fees.Known}
	return key
}

func (d *directory) markAssumed(key market.Key) {
	e := d.entries[key]
	if e.assumed = true; e.names.Tokens[market.Yes] != "" {
		d.unpaired = append(d.unpaired, e)
	}
}

// learnNames looks in a frame for the condition ids and second tokens of markets
// that were adopted under their first token's id.
func (d *directory) learnNames(frame []byte) {
	if value, err := d.parser.ParseBytes(frame); err == nil {
		for _, message := range append(value.GetArray(), value) {
			condition := message.GetStringBytes("market")
			for _, item := range append(message.GetArray("price_changes"), message) {
				d.learnToken(string(condition), string(item.GetStringBytes("asset_id")))
			}
		}
	}
	d.unpaired = slices.DeleteFunc(d.unpaired, func(e *entry) bool {
		e.searched++
		return e.names.Tokens[market.No] != "" || e.searched >= mostSearched
	})
}

func (d *directory) learnToken(condition, token string) {
	if condition == "" || token == "" {
		return
	}
	for _, e := range d.unpaired {
		if token == e.id {
			e.names.ID = condition
		} else if condition == e.names.ID {
			e.names.Tokens[market.No] = token
		}
	}
}
