package wire

import (
	"context"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sf-engine/sf/market"
)

// Clock tells a venue's time, by which signatures and expiries are judged. The
// zero value agrees with ours. It is safe for concurrent use.
type Clock struct {
	offset atomic.Int64

	mu        sync.Mutex
	measured  bool
	low, high time.Duration // what every reading so far leaves possible
}

// Offset is how far the venue's clock is ahead of ours.
func (c *Clock) Offset() time.Duration { return time.Duration(c.offset.Load()) }

// Now is the venue's time.
func (c *Clock) Now() time.Time { return time.Now().Add(c.Offset()) }

// Ours converts a time that the venue gave. The zero time stays unset.
func (c *Clock) Ours(venue time.Time) market.Time {
	if venue.Unix() <= 0 {
		return 0
	}
	return market.At(venue.Add(-c.Offset()))
}

// Theirs converts one of our times, for a question to the venue.
func (c *Clock) Theirs(ours market.Time) time.Time { return ours.Std().Add(c.Offset()) }

// Observe learns from a reply's Date. That is in whole seconds and was stamped
// between sent and received, so each reply only bounds the offset. One that
// contradicts the rest means that a clock has been set, and is believed.
func (c *Clock) Observe(header http.Header, sent, received time.Time) {
	date, err := http.ParseTime(header.Get("Date"))
	if cached := header.Get("Age") != ""; err != nil || cached {
		return
	}
	low, high := date.Sub(received), date.Add(time.Second).Sub(sent)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.measured && low <= c.high && high >= c.low {
		low, high = max(low, c.low), min(high, c.high)
	}
	c.measured, c.low, c.high = true, low, high
	if low <= 0 && high >= 0 {
		c.offset.Store(0) // a clock that may be right is likelier right than half a second out
	} else {
		c.offset.Store(int64(low + (high-low)/2))
	}
}

// Measure fetches a public resource for its date, whatever its status.
func (c *Clock) Measure(ctx context.Context, probe *url.URL) error {
	ctx, cancel := context.WithTimeout(ctx, replyLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, probe.String(), http.NoBody)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "sf")
	request.Header.Set("Cache-Control", "no-cache")
	sent := time.Now()
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return err
	}
	c.Observe(response.Header, sent, time.Now())
	return response.Body.Close()
}
