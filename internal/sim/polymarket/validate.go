package polymarket

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
)

const (
	maxSalt   = 1 << 53
	maxAmount = 1e16

	// A GTD order must be dated well ahead, and dies before its date.
	shortestGTD = 180 * time.Second
	earlyExpiry = 60 * time.Second
)

var errPayload = invalid("Invalid order payload")

type orderRequest struct {
	Order    signedOrder `json:"order"`
	Owner    string      `json:"owner"`
	Kind     string      `json:"orderType"`
	PostOnly bool        `json:"postOnly"`
}

func (req orderRequest) rests() bool { return req.Kind == "GTC" || req.Kind == "GTD" }

func (req orderRequest) wellFormed() bool {
	o := req.Order
	return slices.Contains([]string{"GTC", "GTD", "FAK", "FOK"}, req.Kind) && slices.Contains(actions, o.Side) &&
		o.Salt < maxSalt && o.SignatureType <= depositWallet && o.Timestamp != "" &&
		min(o.MakerAmount, o.TakerAmount) > 0 && max(o.MakerAmount, o.TakerAmount) < maxAmount
}

// authorize checks who placed and signed an order, and returns its id.
func (v *Venue) authorize(req orderRequest, key *apiKey, t token) (string, *refusal) {
	o, maker, signer := req.Order, v.wallet.Funder, v.wallet.Signer
	switch o.SignatureType {
	case plainWallet:
		maker = signer
	case depositWallet:
		signer = maker
	}
	id, signed := o.verify(v.wallet.Signer, exchangeDomain(t.v2, t.negRisk))
	switch {
	case req.Owner != key.Key:
		return "", invalid("the order owner has to be the owner of the API KEY")
	case o.Signer != signer:
		return "", invalid("the order signer address has to be the address of the API KEY")
	case !signed || o.Maker != maker:
		return "", invalid("invalid signature")
	case v.orders.Find(id) != nil:
		return "", invalid("order %s is invalid. Duplicated.", id)
	}
	return id, nil
}

// read turns a request into an order, checking all that does not depend on the book or the balance.
func (v *Venue) read(req orderRequest, key *apiKey) (*order, *refusal) {
	if !req.wellFormed() {
		return nil, errPayload
	}
	t, traded := v.traded(req.Order.Token)
	if !traded {
		return nil, invalid("the orderbook %s does not exist", req.Order.Token)
	}
	id, err := v.authorize(req, key, t)
	if err != nil {
		return nil, err
	}
	o := &order{
		ID: id, MarketID: t.ID, token: t, key: key, maker: req.Order.Maker, kind: req.Kind,
		expiration: req.Order.Expiration, created: v.Now(), tradeIDs: []string{},
	}
	o.Side, o.Rests, o.No = t.side(exchange.Side(slices.Index(actions, req.Order.Side))), req.rests(), t.no
	if req.PostOnly && !o.Rests {
		return nil, invalid("invalid post-only order: only GTC and GTD orders can be post-only")
	}
	return o, cmp.Or(o.price(exchange.Num(req.Order.MakerAmount), exchange.Num(req.Order.TakerAmount)), o.checkExpiration())
}

// price derives the limit and the size from the signed amounts, which are all that the order has.
// The amount that the trader chose has two decimals, and the derived one two more than the tick.
func (o *order) price(gives, gets exchange.Num) *refusal {
	tick, budgeted := o.token.tick(), o.buys() && !o.Rests
	shares, cash := gives, gets
	if o.buys() {
		shares, cash = gets, gives
	}
	givesPlaces, getsPlaces := 2, tick.Places()+2
	if o.buys() && !budgeted {
		givesPlaces, getsPlaces = getsPlaces, givesPlaces
	}
	if gives.Places() > givesPlaces || gets.Places() > getsPlaces {
		return invalid("invalid amounts, the %s orders maker amount supports a max accuracy of %d decimals, taker amount a max of %d decimals",
			strings.ToLower(o.token.action(o.Side)), givesPlaces, getsPlaces)
	}
	// Only a budget's ratio may miss the tick, and by less than a pip. Just under it, it will not fill there.
	ratio := min(cash.Over(shares), exchange.One)
	onTick := o.token.Grid.Nearest(ratio)
	if exact := shares.Times(onTick) == cash; !o.token.Grid.Holds(onTick) || !exact && (!budgeted || (ratio-onTick).Abs() >= exchange.Pip) {
		return invalid("order %s is invalid. Price (%v) breaks minimum tick size rule: %v", o.ID, ratio, tick)
	}
	if shares < minOrderSize {
		return invalid("order %s is invalid. Size (%v) lower than the minimum: %v", o.ID, shares, minOrderSize)
	}
	o.Price, o.Left, o.Size, o.original = o.token.price(ratio.Floor(exchange.Pip)), shares, shares, shares
	if budgeted {
		o.Budget, o.original = cash, cash
	}
	return nil
}

func (o *order) checkExpiration() *refusal {
	if o.kind == "GTD" && o.expiration >= o.created.Add(shortestGTD).Unix() || o.kind != "GTD" && o.expiration == 0 {
		return nil
	}
	return invalid("invalid expiration")
}

// admissible checks an order against the book and the wallet.
func (v *Venue) admissible(o *order, postOnly bool) *refusal {
	takes := o.token.Crosses(o.Side, o.Price)
	cash, spare := v.spare(o.token)
	needed := o.Left
	if o.buys() {
		spare, needed = cash, o.notional()
		for _, fill := range o.token.Plan(o.Order).Fills {
			needed += o.token.fee(fill.Level)
		}
	}
	switch {
	case o.token.Status != exchange.Open:
		return invalid("the market is not yet ready to process new orders")
	case postOnly && takes:
		return invalid("invalid post-only order: order crosses book")
	case o.buys() && (takes || !o.Rests) && o.notional() < exchange.One:
		return invalid("invalid amount for a marketable BUY order ($%v), min size: $1", o.notional())
	case needed > spare:
		return invalid("not enough balance / allowance: the balance is not enough -> balance: %d, order amount: %d", max(spare, 0), needed)
	}
	return nil
}
