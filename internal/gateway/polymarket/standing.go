package polymarket

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// standingLife is how long an unrestricted standing is trusted. A restricted
// one is checked with every statement.
const standingLife = 10 * time.Minute

var errCloseOnly = errors.New("this Polymarket account is close-only: it can sell and cancel, but not buy")

// standing is whether the venue lets this machine and this account trade.
type standing struct {
	Blocked    bool   `json:"blocked"`
	Country    string `json:"country"`
	ClosedOnly bool   `json:"closed_only"`
	checked    time.Time
}

func (s *standing) due() bool {
	return s == nil || s.Blocked || s.ClosedOnly || time.Since(s.checked) > standingLife
}

// forbids gives the reason that r may not be placed. A close-only account is
// not refused fatally, since that would stop its sales too.
func (s *standing) forbids(r market.Request) (market.Refusal, error) {
	switch {
	case s == nil:
	case s.Blocked:
		return market.RefusedFatal, fmt.Errorf("trading on Polymarket is blocked in this machine's region (%s); orders can still be cancelled", excerpt(s.Country))
	case s.ClosedOnly && !r.Sell:
		return market.RefusedInvalid, errCloseOnly
	}
	return 0, nil
}

func (g *Gateway) checkStanding(ctx context.Context, keys *keyring) error {
	place, err := feeds.Get[standing](ctx, feeds.NewREST(g.cfg.Geoblock, nil), "", nil)
	if err != nil {
		return fmt.Errorf("checking whether this region may trade: %w", err)
	}
	account, err := feeds.Get[standing](ctx, keys[ordinary].rest, "/auth/ban-status/closed-only", nil)
	if err != nil {
		return err
	}
	g.standing.Store(&standing{Blocked: place.Blocked, Country: place.Country, ClosedOnly: account.ClosedOnly, checked: time.Now()})
	return nil
}
