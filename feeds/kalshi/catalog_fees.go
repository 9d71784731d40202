package kalshi

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// The API gives a fee's type and multiplier; the rates are from Kalshi's
// published fee schedule.
const (
	catalogTakerRate   market.Rate = 70_000
	catalogBalanceUnit             = market.Dollar / 10_000 // a direct member's
)

var catalogMakerRates = map[string]market.Rate{
	"quadratic":                       0,
	"quadratic_with_maker_fees":       catalogTakerRate / 4,
	"quadratic_with_combo_maker_fees": catalogTakerRate / 2,
}

// restFee is a series' fee, or a scheduled change to a series' or an event's.
type restFee struct {
	Series             string      `json:"series_ticker"`
	Event              string      `json:"event_ticker"`
	From               market.Time `json:"scheduled_ts"`
	Type               string      `json:"fee_type"`
	Multiplier         json.Number `json:"fee_multiplier"`
	TypeOverride       string      `json:"fee_type_override"`
	MultiplierOverride json.Number `json:"fee_multiplier_override"`
}

type restFeeChanges struct {
	Series []restFee `json:"series_fee_change_arr"`
	Events []restFee `json:"event_fee_changes"`
}

// fees is the series' schedule under the event's override. Both are served
// from a cache, so a scheduled change whose time has come beats them.
func (c *Catalog) fees(ctx context.Context, event *restEvent) (market.Fees, error) {
	if event.Series == "" {
		return market.Fees{}, nil
	}
	var (
		reply             struct{ Series restFee }
		ofSeries, ofEvent restFeeChanges
	)
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(restReadIfThere(ctx, c.public, &reply, "/series/"+url.PathEscape(event.Series), nil))
	reads.Go(restReadIfThere(ctx, c.public, &ofSeries, "/series/fee_changes", url.Values{"series_ticker": {event.Series}}))
	reads.Go(restReadIfThere(ctx, c.public, &ofEvent, "/events/fee_changes", url.Values{"event_ticker": {event.Ticker}}))
	if err := reads.Wait(); err != nil {
		return market.Fees{}, err
	}
	now := market.At(time.Now())
	series := restFee{Series: event.Series, Type: reply.Series.Type, Multiplier: reply.Series.Multiplier}.after(ofSeries.Series, now)
	override := restFee{Event: event.Ticker, TypeOverride: event.FeeType, MultiplierOverride: event.FeeMultiplier}.after(ofEvent.Events, now)
	return catalogSchedule(cmp.Or(override.TypeOverride, series.Type), cmp.Or(override.MultiplierOverride, series.Multiplier)), nil
}

func restReadIfThere[Reply any](ctx context.Context, c *feeds.REST, reply *Reply, path string, query url.Values) func() error {
	return func() (err error) {
		*reply, err = feeds.Get[Reply](ctx, c, path, query)
		return feeds.UnlessNotFound(err)
	}
}

// after is f once the last of its changes that are due by now has been made.
func (f restFee) after(changes []restFee, now market.Time) restFee {
	for _, change := range changes {
		ours := cmp.Or(change.Event, change.Series) == cmp.Or(f.Event, f.Series)
		if ours && f.From < change.From && change.From <= now {
			f = change
		}
	}
	return f
}

func catalogSchedule(feeType string, multiplier json.Number) market.Fees {
	var scale market.Rate
	maker, known := catalogMakerRates[feeType]
	if !known || scale.UnmarshalJSON([]byte(multiplier)) != nil || scale < 0 {
		return market.Fees{}
	}
	scaled := func(rate market.Rate) market.Rate {
		return market.Rate(market.MulDiv(int64(rate), int64(scale), int64(market.Whole), market.Up))
	}
	if scaled(catalogTakerRate) > market.Whole {
		return market.Fees{}
	}
	return market.Fees{Known: true, Taker: scaled(catalogTakerRate), Maker: scaled(maker), Exponent: 1, BalanceUnit: catalogBalanceUnit}
}
