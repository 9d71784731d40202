package quoteengine

import (
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// center is the price to quote around, or the reason that there is none.
func (in *Inputs) center(s *Settings) (market.Cents, string) {
	switch s.Center {
	case Fair:
		if in.Fair == nil {
			return 0, "there is no current fair price"
		}
		return in.Fair.Cents(), ""
	case Pair:
		if absent := in.pairAbsent(); absent != "" {
			return 0, absent
		}
		mid, ok := bookCenter(in.Pair.Book, s)
		if !ok {
			return 0, "the paired market's book is one-sided or wider than the max book spread"
		}
		return in.Pair.Equivalent(market.Yes).Cents(mid), ""
	default:
		mid, ok := bookCenter(in.Book, s)
		if !ok {
			return 0, "the book is one-sided or wider than the max book spread"
		}
		return mid, ""
	}
}

func (in *Inputs) pairAbsent() string {
	switch {
	case in.Pair.Book == nil:
		return "the market has no pair"
	case !in.Pair.Book.Live():
		return "the paired market's book is not live"
	}
	return ""
}

func bookCenter(b *book.Book, s *Settings) (market.Cents, bool) {
	bid, hasBid := b.Best(market.Bid)
	ask, hasAsk := b.Best(market.Ask)
	spread := ask.Price - bid.Price
	if !hasBid || !hasAsk || spread > s.MaxBookSpread {
		return 0, false
	}
	if s.Center != Micro {
		bid.Size, ask.Size = 1, 1
	}
	lean := market.MulDiv(int64(spread.Cents()), int64(bid.Size), int64(bid.Size+ask.Size), market.Down)
	return bid.Price.Cents() + market.Cents(lean), true
}

// skew is how far inventory moves the centre: down when long, so that we are
// keener to sell than to buy.
func (in *Inputs) skew(s *Settings) market.Cents {
	limit, sign := s.MaxLong, market.Cents(-1)
	if in.Position < 0 {
		limit, sign = s.MaxShort, 1
	}
	held := market.Abs(in.Position)
	if held == 0 {
		return 0
	}
	return sign * market.Cents(market.MulDiv(int64(s.Skew.Cents()), int64(held), int64(max(limit, held)), market.Down))
}

// fade is how far a side stands back after its last fill, and when that next
// changes. It ends below half a tick, where rounding would keep it a whole one.
func (in *Inputs) fade(s *Settings, side market.Side, tick market.Price) (market.Cents, market.Time) {
	const longestFade = 16 // half-lives
	filled, halfLife := in.LastFill[side], s.FadeDecay.Std()
	if filled == 0 || halfLife <= 0 {
		return 0, market.Never
	}
	halvings := int64(max(in.Now.Sub(filled), 0) / halfLife)
	fade := s.Fade.Cents() >> min(halvings, longestFade)
	if halvings >= longestFade || halvings > 0 && 2*fade < tick.Cents() || fade == 0 {
		return 0, market.Never
	}
	return fade, filled.Add(time.Duration(halvings) * halfLife).Add(halfLife)
}
