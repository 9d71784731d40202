package polymarket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/sf-engine/sf/feeds"
	feed "github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

// notableSkew is more than a reading in whole seconds can be out by.
const notableSkew = 2 * time.Second

// Preflight is the account as the venue sees it, before any order.
type Preflight struct {
	Signer        string               `json:"signer"`
	Funder        string               `json:"funder"`
	SignatureType signer.SignatureType `json:"signatureType"`
	Balance       market.Cash          `json:"balance"`
	Allowances    []Allowance          `json:"allowances"`
	Geoblocked    bool                 `json:"geoblocked"`
	Country       string               `json:"country"`
	ClosedOnly    bool                 `json:"closedOnly"`
	// ClockOffset is how far the venue's clock is ahead of this machine's.
	ClockOffset time.Duration `json:"clockOffsetNs"`
	// Problems would make orders fail, and Notes are worth knowing.
	Problems []gateway.Finding `json:"problems"`
	Notes    []gateway.Finding `json:"notes"`
}

// Allowance is how much of the wallet's pUSD one exchange contract may spend.
type Allowance struct {
	Exchange string `json:"exchange"`
	Address  string `json:"address"`
	Approved bool   `json:"approved"`
	// Millionths is in decimal, since it is usually 2^256-1.
	Millionths string `json:"millionths"`
}

// Preflight checks the wallet's settings against the venue. It places no order,
// but creates the API keys if they do not exist.
func (g *Gateway) Preflight(ctx context.Context) (*Preflight, error) {
	return signedIn(ctx, g, func(keys *keyring) (*Preflight, error) {
		if err := g.checkStanding(ctx, keys); err != nil {
			return nil, err
		}
		wallet, key, allowed := g.cfg.Wallet, keys[ordinary], g.standing.Load()
		cash, err := g.balances.refreshed(ctx, key, collateral(wallet.Type))
		if err != nil {
			return nil, err
		}
		p := &Preflight{
			Signer: wallet.Key.Address().Hex(), Funder: wallet.Funder.Hex(), SignatureType: wallet.Type, Balance: market.Cash(cash.Amount),
			Geoblocked: allowed.Blocked, Country: excerpt(allowed.Country), ClosedOnly: allowed.ClosedOnly, ClockOffset: g.clock.Offset(),
			Problems: []gateway.Finding{}, Notes: []gateway.Finding{},
		}
		if err := allowed.forbids(market.Request{}); errors.Is(err, errCloseOnly) {
			p.problem(gateway.Account, "Ask Polymarket's support why.", "Orders will be refused: %s.", err)
		} else if err != nil {
			p.problem(gateway.Geoblock, "Trade only where Polymarket permits it.", "Orders will be refused: %s.", err)
		}
		if p.Balance == 0 {
			g.findFunds(ctx, key, p)
		}
		p.readAllowances(cash.Allowances)
		p.addNotes()
		return p, g.compareFunder(ctx, keys, p)
	})
}

func (p *Preflight) problem(topic gateway.Topic, remedy, format string, args ...any) {
	p.Problems = append(p.Problems, gateway.Finding{Topic: topic, Text: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (p *Preflight) note(topic gateway.Topic, remedy, format string, args ...any) {
	p.Notes = append(p.Notes, gateway.Finding{Topic: topic, Text: fmt.Sprintf(format, args...), Remedy: remedy})
}

// findFunds looks in the key's other wallets: the venue picks one by the
// signature type alone, and may refuse a type for which the key has none.
func (g *Gateway) findFunds(ctx context.Context, key *apiKey, p *Preflight) {
	for kind := range signer.DepositWallet + 1 {
		if other, err := g.balances.cached(ctx, key, collateral(kind)); err == nil && other.Amount > 0 {
			p.problem(gateway.Wallet, fmt.Sprintf("Set the signature type to %d, and the wallet address to the one on your Polymarket profile.", kind),
				"This key's %s (signature type %d) is empty, but its %s holds %s.", p.SignatureType, p.SignatureType, kind, market.Cash(other.Amount).Money())
			return
		}
	}
	p.problem(gateway.Cash, "Deposit on polymarket.com; if your account there has funds, this is not its key.", "No wallet of the key %s holds any pUSD.", p.Signer)
}

func (p *Preflight) readAllowances(bySpender map[string]string) {
	var missing []string
	for exchange := range signer.ExchangeV3 + 1 {
		a := Allowance{Exchange: exchange.String(), Address: exchange.Address().Hex(), Millionths: "0"}
		for spender, amount := range bySpender {
			if strings.EqualFold(spender, a.Address) {
				a.Millionths, a.Approved = excerpt(amount), strings.Trim(amount, "0") != ""
			}
		}
		if p.Allowances = append(p.Allowances, a); !a.Approved {
			missing = append(missing, "the "+a.Exchange)
		}
	}
	say := p.note
	if len(missing) == len(p.Allowances) {
		say = p.problem
	}
	if len(missing) > 0 {
		say(gateway.Allowances, "Enable trading on polymarket.com, or send the approval on chain.",
			"The wallet has not approved %s to spend its pUSD, so buying there will fail.", strings.Join(missing, " or "))
	}
}

func (p *Preflight) addNotes() {
	if p.ClockOffset.Abs() >= notableSkew {
		p.note(gateway.Clock, "sf corrects for that, but turn on time synchronisation.", "This machine's clock is %s off the venue's.", p.ClockOffset.Abs().Round(time.Second))
	}
	if p.SignatureType == signer.PlainWallet {
		p.note(gateway.Wallet, "Most accounts need signature type 3.", "The venue takes orders from a plain wallet only if it has allow-listed it.")
	}
}

// compareFunder looks at whose money the key's open orders and latest trades
// used, which is all that the venue shows of the wallet's address.
func (g *Gateway) compareFunder(ctx context.Context, keys *keyring, p *Preflight) error {
	var seen []string
	for _, key := range keys {
		orders, err := feeds.Get[page[feed.UserOrder]](ctx, key.rest, "/data/orders", nil)
		if err != nil {
			return err
		}
		trades, err := feeds.Get[page[feed.UserTrade]](ctx, key.rest, "/data/trades", nil)
		if err != nil {
			return err
		}
		for _, order := range orders.Rows {
			seen = append(seen, order.Funder)
		}
		for _, trade := range trades.Rows {
			if trade.Role == "TAKER" {
				seen = append(seen, trade.Funder)
			}
		}
	}
	var other common.Address
	for _, address := range seen {
		if g.isFunder(address) {
			return nil
		}
		other = cmp.Or(other, common.HexToAddress(address))
	}
	if other != (common.Address{}) {
		p.problem(gateway.Wallet, "Set it to the one on your Polymarket profile.", "This key has been trading for the wallet %s, but the wallet address is set to %s.", other, p.Funder)
	}
	return nil
}
