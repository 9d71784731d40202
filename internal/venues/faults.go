package venues

import (
	"errors"
	"net/http"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

const scanHint = "Check the spelling, or find the market with `sf scan WORDS`."

// explain gives a catalog's error its code and its remedy.
func (v *Venues) explain(venue market.Venue, err error) error {
	if _, explained := errors.AsType[*fault.Error](err); explained || err == nil {
		return err
	}
	if choice, ok := errors.AsType[*feeds.ChoiceError](err); ok {
		return fault.New(fault.Usage, "%w", choice).WithHint("Name one of its markets.")
	}
	failure := func(code fault.Code) *fault.Error { return fault.New(code, "%s: %w", venue, err) }
	refusal, refused := errors.AsType[*feeds.StatusError](err)
	switch {
	case errors.Is(err, feeds.ErrNotFound):
		return failure(fault.NotFound).WithHint(scanHint)
	case errors.Is(err, feeds.ErrUnreachable) && v.cfg.VenueURL != "":
		return failure(fault.Unreachable).WithHint("SF_VENUE_URL sends all traffic to %s. Check that server, or unset the variable.", v.cfg.VenueURL)
	case errors.Is(err, feeds.ErrUnreachable):
		return failure(fault.Unreachable).WithHint("Check your connection and the venue's status page, then try again.")
	case refused && refusal.Status == http.StatusUnauthorized && venue == kalshi.Venue:
		if !v.hasKalshiKey() {
			return failure(fault.NotSetUp).WithHint(kalshiKeyHint)
		}
		return failure(fault.NotSetUp).WithHint("Check that the key id belongs to the private key, that both are for Kalshi's %s exchange, and that this machine's clock is right.", v.cfg.KalshiEnvironment)
	case errors.Is(err, feeds.ErrUnauthorized):
		return failure(fault.Unreachable).WithHint("The venue, or a proxy on the way, refuses this machine or its key. Check your network, your region and the key's permissions.")
	}
	return failure(fault.Failed).WithHint("Try again. If it lasts, the venue may have changed its API: look for a newer sf.")
}
