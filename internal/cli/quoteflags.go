package cli

import (
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// quoteFlags is the settings of a quote as flags.
type quoteFlags struct {
	settings quoteengine.Settings
	noSkew   bool
	until    *market.Time
	set      *pflag.FlagSet
}

func newQuoteFlags(base quoteengine.Settings) *quoteFlags {
	q := &quoteFlags{settings: base, set: pflag.NewFlagSet("quote", pflag.ContinueOnError)}
	s, flags := &q.settings, q.set
	flags.Var(offsets.of(&s.Spread), "spread", "distance between our bid and ask")
	flags.Var(sizes.of(&s.Size), "size", "size of each order")
	flags.IntVar(&s.Layers, "layers", s.Layers, "orders a side")
	flags.Var(offsets.of(&s.LayerSpacing), "layer-spacing", "distance between layers")
	flags.Var(offsets.of(&s.Threshold), "threshold", "how far the centre must move before an order gives up its place")
	flags.Var(named[quoteengine.Center]("mid|micro|fair|pair").of(&s.Center), "center", "the price to quote around")
	flags.Var(offsets.of(&s.Bias), "bias", "lean; positive is bullish")
	flags.Var(offsets.of(&s.Skew), "skew", "how far the centre shifts at full inventory")
	flags.BoolVar(&q.noSkew, "no-skew", false, "do not shift the centre with inventory")
	flags.Var(offsets.of(&s.Fade), "fade", "how far a side backs off after a fill")
	flags.Var(durations.of(&s.FadeDecay), "fade-decay", "half-life of the fade")
	flags.Var(sizes.of(&s.MaxLong), "max-long", "most YES to hold")
	flags.Var(sizes.of(&s.MaxShort), "max-short", "most NO to hold")
	flags.Var(amounts.of(&s.MaxExposure), "max-exposure", "most that the position may cost")
	flags.Var(amounts.of(&s.StopLoss), "stop-loss", "loss, at what the book would pay, that stops the quote")
	flags.Var(offsets.of(&s.MaxBookSpread), "max-book-spread", "no quotes around the mid of a wider book")
	flags.Var(durations.of(&s.StopBefore), "stop-before", "pull out this long before the close, expected expiry or game start")
	flags.BoolVar(&s.InPlay, "in-play", s.InPlay, "keep quoting after the game has started")
	flags.Var(moments.optional(&q.until), "until", "pull out at this time, or after this long")
	flags.BoolVar(&s.Hedge, "hedge", s.Hedge, "offset each fill on the paired market")
	flags.Var(sizes.of(&s.MaxUnhedged), "max-unhedged", "contracts left unhedged that stop the quote")
	return q
}

func (q *quoteFlags) addTo(flags *pflag.FlagSet) {
	flags.SortFlags, q.set.SortFlags = false, false
	flags.AddFlagSet(q.set)
}

// result is the settings with the flags applied.
func (q *quoteFlags) result() quoteengine.Settings {
	settings := q.settings
	if q.noSkew {
		settings.Skew = 0
	}
	if q.until != nil {
		settings.Until = *q.until
	}
	return settings
}

// over applies only the flags that were given to other settings, and says how many were.
func (q *quoteFlags) over(base quoteengine.Settings) (settings quoteengine.Settings, given int, err error) {
	merged := newQuoteFlags(base)
	q.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && err == nil {
			given++
			err = merged.set.Set(flag.Name, flag.Value.String())
		}
	})
	return merged.result(), given, err
}
