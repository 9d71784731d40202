package polymarket

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

var spacing = strings.NewReplacer(`,"`, `, "`, `,{`, `, {`)

// spaced encodes a frame as the venue does all but its opening snapshots: with a space after commas.
func spaced(message any) []byte { return []byte(spacing.Replace(string(wire.JSON(message)))) }

func randomHash() string {
	var hash common.Hash
	_, _ = rand.Read(hash[:]) // never fails
	return hash.Hex()
}

// stamp ends most frames.
type stamp struct {
	Timestamp string `json:"timestamp"`
	Event     string `json:"event_type"`
}

func (m *market) stamp(event string) stamp { return stamp{millis(m.changed), event} }

type changeJSON struct {
	Asset   string `json:"asset_id"`
	Price   string `json:"price"`
	Size    string `json:"size"`
	Side    string `json:"side"`
	Hash    string `json:"hash"`
	BestBid string `json:"best_bid"`
	BestAsk string `json:"best_ask"`
}

type priceChangeJSON struct {
	Market  string       `json:"market"`
	Changes []changeJSON `json:"price_changes"`
	stamp
}

// publish sends one action as the venue does: its changes, and after a match a book and the prints.
// Every frame carries the hash and best prices of the final state.
func (v *Venue) publish(m *market, update exchange.Update) {
	if len(update.Changes)+len(update.Fills) == 0 {
		return
	}
	m.changed = v.FeedTime()
	if len(update.Fills) > 0 {
		price := token{m, update.Taker.No}.price(m.Last)
		m.lastPrint = price.Fixed(max(3, price.Places()))
	}
	top := [2]exchange.Num{m.Best(exchange.Bid).Price, m.Best(exchange.Ask).Price}
	moved := top != m.top
	m.top = top
	listeners := v.audience(m)
	if len(listeners) == 0 {
		return
	}
	books := wire.Map(m.both(), token.book)
	for _, change := range burst(update.Changes) {
		if v.Faults.Take(fault.Gap) {
			v.Reveal(m.Market)
			continue
		}
		listeners.send(spaced(m.priceChange(change, books)))
	}
	for _, t := range m.both() {
		if len(update.Fills) > 0 {
			listeners.holding(t).send(t.closingBook(books[t.index()]))
		}
		if moved {
			listeners.holding(t).withExtras().send(t.topFrame())
		}
	}
	for _, level := range update.Prints() {
		t := token{m, update.Taker.No}
		listeners.holding(t).send(t.printFrame(update.Taker.Side, level))
	}
}

// burst keeps the last change of each level, and puts the taker's resting remainder first, so that
// the book looks crossed until the levels it consumed are removed.
func burst(changes []exchange.Change) (ordered []exchange.Change) {
	for i, change := range changes {
		switch {
		case change.Delta > 0:
			ordered = slices.Insert(ordered, 0, change)
		case i+1 == len(changes) || changes[i+1].Side != change.Side || changes[i+1].Price != change.Price:
			ordered = append(ordered, change)
		}
	}
	return ordered
}

func (m *market) priceChange(change exchange.Change, books []bookJSON) priceChangeJSON {
	entries := wire.Map(m.both(), func(t token) changeJSON {
		return changeJSON{
			t.id(), t.price(change.Price).String(), change.Size.String(), t.action(change.Side),
			books[t.index()].Hash, t.best(exchange.Bid).String(), t.best(exchange.Ask).String(),
		}
	})
	if change.Side == exchange.Ask {
		slices.Reverse(entries) // either token may come first
	}
	return priceChangeJSON{m.ID, entries, m.stamp("price_change")}
}

func (t token) closingBook(book bookJSON) []byte {
	return spaced(struct {
		assetHead
		Bids []levelJSON `json:"bids"`
		Asks []levelJSON `json:"asks"`
		Hash string      `json:"hash"`
		stamp
		Version string `json:"version,omitempty"`
	}{t.head(), book.Bids, book.Asks, book.Hash, t.stamp("book"), book.Version})
}

func (t token) topFrame() []byte {
	bid, ask := t.best(exchange.Bid), t.best(exchange.Ask)
	return spaced(struct {
		assetHead
		BestBid string `json:"best_bid"`
		BestAsk string `json:"best_ask"`
		Spread  string `json:"spread"`
		stamp
	}{t.head(), bid.String(), ask.String(), (ask - bid).String(), t.stamp("best_bid_ask")})
}

func (t token) printFrame(taker exchange.Side, level exchange.Level) []byte {
	return spaced(struct {
		assetHead
		levelJSON
		FeeRate string `json:"fee_rate_bps"`
		Side    string `json:"side"`
		stamp
		Transaction string `json:"transaction_hash"`
	}{
		t.head(), levelJSON{t.price(level.Price).String(), level.Size.String()},
		"0", t.action(taker), t.stamp("last_trade_price"), randomHash(),
	})
}
