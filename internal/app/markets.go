package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/marketdata"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// Resolve finds the market that a user named, and gives the engine its current terms.
func (a *App) Resolve(ctx context.Context, text string) (venues.Match, error) {
	match, known := a.findKnown(text)
	var err error
	if known {
		match.Market, err = a.Venues.Terms(ctx, match.Market)
	} else {
		match, err = a.Venues.Resolve(ctx, text)
	}
	if err == nil {
		a.Runner.Do(func(now market.Time, e *engine.Engine) { e.AddMarket(now, match.Market) })
	}
	return match, err
}

// Find is Resolve for when current terms are not needed: a market that the engine
// knows is found without asking its venue.
func (a *App) Find(ctx context.Context, text string) (venues.Match, error) {
	if match, known := a.findKnown(text); known {
		return match, nil
	}
	return a.Resolve(ctx, text)
}

// directory finds known markets by any of their names, in lower case. Keys are handed
// out in order, so it has only to catch up with the newest.
type directory struct {
	byName map[string][]string
	next   market.Key
}

// findKnown looks up the last word of text, which in every form of a name but a few
// page addresses is the name itself.
func (a *App) findKnown(text string) (match venues.Match, known bool) {
	word := strings.ToLower(strings.TrimSpace(text[strings.LastIndexAny(text, ":/")+1:]))
	var candidates []*market.Market
	a.Runner.Read(func(e *engine.Engine) {
		d := &a.directory
		for key, m := range e.MarketsFrom(d.next) {
			for _, name := range []string{m.ID, m.Name, m.Tokens[market.Yes], m.Tokens[market.No]} {
				if name != "" {
					d.byName[strings.ToLower(name)] = append(d.byName[strings.ToLower(name)], m.ID)
				}
			}
			d.next = key + 1
		}
		for _, id := range d.byName[word] {
			candidates = append(candidates, e.Market(id))
		}
	})
	for _, m := range candidates {
		if outcome, ok := venues.Matches(m, text); ok || text == m.ID {
			return venues.Match{Market: m, Outcome: outcome}, true
		}
	}
	return match, false
}

const (
	// snapshotWait is how long an operation waits for a book that it has just asked for.
	snapshotWait = 5 * time.Second
	// pinLife keeps such a book streamed for the command that usually follows.
	pinLife = time.Minute
	// readTermsLife is how old the terms behind a read may be.
	readTermsLife = 5 * time.Minute
)

// NeedBooks makes the books of known markets current, as far as the venues allow.
func (a *App) NeedBooks(ctx context.Context, ids ...string) error {
	var keys []market.Key
	var markets []*market.Market
	a.Runner.Read(func(e *engine.Engine) {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			if key, _ := e.Key(id); e.Market(id).Status != market.Settled {
				keys, markets = append(keys, key), append(markets, e.Market(id))
			}
		}
	})
	if a.Streaming {
		return a.streamBooks(ctx, keys, markets)
	}
	unread := marketdata.LoadBooks(ctx, a.Runner, a.Venues, markets)
	outdated := View(a, func(e *engine.Engine) (outdated []*market.Market) {
		for i, key := range keys {
			// A book without a mid may be that of a market that has closed or settled.
			if _, hasMid := e.Book(key).Mid(); e.TermsAge(key) > readTermsLife || !hasMid && e.TermsAge(key) > e.Now().Sub(a.started) {
				outdated = append(outdated, markets[i])
			}
		}
		return outdated
	})
	return errors.Join(unread, marketdata.LoadTerms(ctx, a.Runner, a.Venues, outdated))
}

func (a *App) streamBooks(ctx context.Context, keys []market.Key, markets []*market.Market) (err error) {
	pin := func(pinned bool) {
		a.Runner.Do(func(now market.Time, e *engine.Engine) {
			for _, key := range keys {
				e.Pin(now, key, pinned)
			}
		})
	}
	var waiting []market.Key
	a.Runner.Read(func(e *engine.Engine) {
		keys = slices.DeleteFunc(keys, func(key market.Key) bool { return len(keys) > 1 && e.Book(key).Live() })
		waiting = slices.Clone(keys)
	})
	for _, venue := range venues.Names() {
		if slices.ContainsFunc(markets, func(m *market.Market) bool { return m.Venue == venue }) {
			err = errors.Join(err, marketdata.CanStream(a.Venues, venue))
		}
	}
	pin(true)
	time.AfterFunc(pinLife, func() { pin(false) })
	if err != nil {
		return err
	}
	a.Within(ctx, snapshotWait, func(e *engine.Engine) bool {
		waiting = slices.DeleteFunc(waiting, func(key market.Key) bool {
			state, _ := e.Book(key).State()
			return state == book.Live || state == book.Closed
		})
		return len(waiting) == 0
	})
	return nil
}
