package wire

import (
	"net/http"
	"testing"
	"time"

	"github.com/sf-engine/sf/market"
)

func dated(at time.Time) http.Header { return http.Header{"Date": {at.UTC().Format(http.TimeFormat)}} }

func TestClockFollowsTheVenue(t *testing.T) {
	const trip = 40 * time.Millisecond
	var c Clock
	now := time.Unix(1_800_000_000, 0)
	for _, skew := range []time.Duration{0, 30*time.Second + 300*time.Millisecond, -30 * time.Second, 0} {
		for range 50 {
			now = now.Add(1130 * time.Millisecond)
			c.Observe(dated(now.Add(trip/2+skew)), now, now.Add(trip))
		}
		if off := c.Offset() - skew; off.Abs() > trip || skew == 0 && off != 0 {
			t.Errorf("a skew of %s was measured as %s", skew, c.Offset())
		}
		if ours := market.At(now); c.Ours(c.Theirs(ours)) != ours || c.Ours(now.Add(skew)).Sub(ours).Abs() > trip {
			t.Errorf("at a skew of %s, times are not converted", skew)
		}
	}
}

func TestClockIgnoresCachedAndUndatedReplies(t *testing.T) {
	var c Clock
	now := time.Now()
	cached := dated(now.Add(-time.Minute))
	cached.Set("Age", "60")
	c.Observe(cached, now, now)
	c.Observe(http.Header{}, now, now)
	if c.Offset() != 0 {
		t.Errorf("the offset became %s", c.Offset())
	}
}
