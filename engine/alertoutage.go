package engine

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// outageAfter is how long a feed is down before that is an event. Most drops are
// mended by the first reconnection, and are no news.
const outageAfter = 5 * time.Second

type outage struct {
	since     market.Time
	announced bool
}

// OnFeedHealth says whether a venue's feed is connected and, if not, why. Call it
// about once a second: an outage is one event, however many books it takes down.
func (e *Engine) OnFeedHealth(now market.Time, venue market.Venue, connected bool, reason string) {
	e.begin(now)
	o, down := e.alerting.outages[venue]
	switch {
	case connected && !o.announced:
		delete(e.alerting.outages, venue)
	case connected && e.streams(venue): // a feed with no markets is idle, which proves nothing
		delete(e.alerting.outages, venue)
		e.announce(Event{Kind: FeedUp, Venue: venue}, nil, "the %s feed is back after %s", venue, e.now.Sub(o.since).Round(time.Second))
	case !down:
		e.alerting.outages[venue] = outage{since: e.now}
	case !o.announced && e.now.Sub(o.since) >= outageAfter:
		e.alerting.outages[venue] = outage{since: o.since, announced: true}
		e.announce(Event{Kind: FeedDown, Venue: venue}, nil, "the %s feed is down: %s", venue, reason)
	}
}

func (e *Engine) streams(venue market.Venue) bool {
	return slices.ContainsFunc(e.markets, func(m *marketState) bool { return m.watched && m.terms.Venue == venue })
}
