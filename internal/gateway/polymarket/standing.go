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
	unread     error // why there has been no answer yet
}

func (s *standing) due() bool {
	return s == nil || s.Blocked || s.ClosedOnly || time.Since(s.checked) > standingLife
}

// forbids gives the reason that r may not be placed. A sale is left to the
// venue: most blocked regions are close-only, and its check does not say which.
func (s *standing) forbids(r market.Request) error {
	switch {
	case s == nil || r.Sell:
	case s.Blocked:
		return fmt.Errorf("buying on Polymarket is blocked in this machine's region (%s); orders can still be cancelled, and positions sold if the venue allows it",
			excerpt(s.Country))
	case s.ClosedOnly:
		return errCloseOnly
	default:
		return s.unread
	}
	return nil
}

// checkStanding keeps an earlier answer if it fails. Without one, only purchases
// wait: the region is checked by the venue's web site, which can be down alone.
func (g *Gateway) checkStanding(ctx context.Context, keys *keyring) error {
	found, err := g.readStanding(ctx, keys)
	if err == nil {
		g.standing.Store(found)
	} else {
		g.standing.CompareAndSwap(nil, &standing{unread: explain(err)})
	}
	return err
}

func (g *Gateway) readStanding(ctx context.Context, keys *keyring) (*standing, error) {
	place, err := feeds.Get[standing](ctx, feeds.NewREST(g.cfg.Geoblock, nil), "", nil)
	if err != nil {
		return nil, fmt.Errorf("checking whether this region may trade: %w", err)
	}
	account, err := feeds.Get[standing](ctx, keys[ordinary].rest, "/auth/ban-status/closed-only", nil)
	if err != nil {
		return nil, err
	}
	return &standing{Blocked: place.Blocked, Country: place.Country, ClosedOnly: account.ClosedOnly, checked: time.Now()}, nil
}
