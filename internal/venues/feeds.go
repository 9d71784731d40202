package venues

import (
	"cmp"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/market"
)

// NewFeed returns a venue's market-data feed, with cfg.URL filled in.
func (v *Venues) NewFeed(venue market.Venue, cfg feeds.Config) (feeds.Feed, error) {
	cfg.Log = cmp.Or(cfg.Log, v.log)
	switch venue {
	case kalshi.Venue:
		if _, err := v.kalshiKey(); err != nil {
			return nil, err
		}
		cfg.URL = v.cfg.Endpoints.KalshiWS
		return kalshi.NewFeed(cfg, v.signKalshi), nil
	case polymarket.Venue:
		cfg.URL = v.cfg.Endpoints.PolymarketMarketWS
		return polymarket.NewFeed(cfg), nil
	}
	return nil, unknownVenue(venue)
}

// NewDecoder returns a decoder for a venue's recorded frames.
func NewDecoder(venue market.Venue, adopt feeds.Adopt) (feeds.Decoder, error) {
	switch venue {
	case kalshi.Venue:
		return kalshi.NewDecoder(adopt), nil
	case polymarket.Venue:
		return polymarket.NewDecoder(adopt), nil
	}
	return nil, unknownVenue(venue)
}
