package polymarket

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/sf-engine/sf/feeds"
	feed "github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

const (
	// unshown is the most that the Data API hides: it leaves out dust.
	unshown = market.Contract / 100
	// maxReadings bounds the remembered balances, which are forgotten when full.
	maxReadings = 1 << 14
)

// balances reads the CLOB's balances within its limits for an IP address: 200
// readings and 50 refreshes in ten seconds. That is too few to read every token
// with every statement, so readings are remembered.
type balances struct {
	reads, refreshes *rate.Limiter

	mu       sync.Mutex
	readings map[string]reading // by token
}

type reading struct {
	size market.Size
	at   market.Time
}

// balance is in millionths. Open orders are not deducted from it.
type balance struct {
	Amount     int64             `json:"balance,string"`
	Allowances map[string]string `json:"allowances"` // by spender, up to 2^256
}

func newBalances() *balances {
	return &balances{reads: rate.NewLimiter(8, 110), refreshes: rate.NewLimiter(2, 28), readings: map[string]reading{}}
}

func collateral(wallet signer.SignatureType) url.Values {
	return url.Values{"asset_type": {"COLLATERAL"}, "signature_type": {strconv.Itoa(int(wallet))}}
}

func conditional(wallet signer.SignatureType, token string) url.Values {
	asset := collateral(wallet)
	asset.Set("token_id", token)
	if asset.Set("asset_type", "CONDITIONAL"); feed.IsProtocolV2(token) {
		asset.Set("asset_type", "CONDITIONAL-V2")
	}
	return asset
}

// cached is what the CLOB last saw on the chain.
func (b *balances) cached(ctx context.Context, key *apiKey, asset url.Values) (balance, error) {
	if err := b.reads.Wait(ctx); err != nil {
		return balance{}, err
	}
	return feeds.Get[balance](ctx, key.rest, "/balance-allowance", asset)
}

// refreshed has the CLOB look at the chain first.
func (b *balances) refreshed(ctx context.Context, key *apiKey, asset url.Values) (balance, error) {
	if err := b.refreshes.Wait(ctx); err != nil {
		return balance{}, err
	}
	if _, err := feeds.Get[anything](ctx, key.rest, "/balance-allowance/update", asset); unlessEmpty(err) != nil {
		return balance{}, err
	}
	return b.cached(ctx, key, asset)
}

// anything is a reply that is not read.
type anything struct{}

func (*anything) UnmarshalJSON([]byte) error { return nil }

// shares is the holding of a token, for which the Data API has shown a figure
// and which trades may have kept moving until a given time. An earlier reading
// serves if it is later than that and the Data API still agrees with it.
func (b *balances) shares(ctx context.Context, key *apiKey, wallet signer.SignatureType, token string, shown market.Size, movingUntil market.Time) (market.Size, error) {
	agrees := func(size market.Size) bool { return market.Abs(size-shown) < unshown }
	b.mu.Lock()
	last := b.readings[token]
	b.mu.Unlock()
	if last.at > movingUntil && agrees(last.size) {
		return last.size, nil
	}
	began, asset := market.At(time.Now()), conditional(wallet, token)
	held, err := b.cached(ctx, key, asset)
	if err == nil && !agrees(market.Size(held.Amount)) {
		held, err = b.refreshed(ctx, key, asset)
	}
	if status := statusOf(err); status == http.StatusBadRequest || status == http.StatusNotFound {
		return shown, nil // the CLOB forgets the tokens of a market that has closed
	}
	if err != nil {
		return 0, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.readings) >= maxReadings {
		clear(b.readings)
	}
	b.readings[token] = reading{market.Size(held.Amount), began}
	return market.Size(held.Amount), nil
}
