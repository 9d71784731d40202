package signer

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/signer/core/apitypes"
	"github.com/shopspring/decimal"

	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/market"
)

// derivedDecimals is the venue's table, by tick.
var derivedDecimals = map[market.Price]int32{1000: 3, 100: 4, 50: 5, 25: 6, 10: 5, 1: 6}

func units(millionths uint64) decimal.Decimal { return decimal.New(int64(millionths), -6) }

func hasDecimals(d decimal.Decimal, n int32) bool { return d.Equal(d.Truncate(n)) }

// forRandomOrders tries quantities from dust to millions at prices on every grid.
func forRandomOrders(check func(price, tick market.Price, quantity uint64)) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, tick := range []market.Price{1000, 100, 50, 25, 10, 1} {
		for range 2000 {
			check(tick*(1+market.Price(random.Int64N(int64(market.Payout/tick-1)))), tick, hundredth+random.Uint64N(1<<(10+random.IntN(26))))
		}
	}
}

func TestPMRoundingOrderType(t *testing.T) {
	forRandomOrders(func(price, tick market.Price, size uint64) {
		buy, sell := must.Get(ShareAmounts(false, price, tick, market.Size(size))), must.Get(ShareAmounts(true, price, tick, market.Size(size)))
		shares, cash := units(buy.Taker), units(buy.Maker)
		if sell != (Amounts{buy.Taker, buy.Maker}) || !shares.Equal(units(size).Truncate(2)) ||
			!cash.Equal(shares.Mul(decimal.New(int64(price), -4))) || !hasDecimals(cash, derivedDecimals[tick]) {
			t.Fatalf("%s shares at %sc: buy %v, sell %v", units(size), price, buy, sell)
		}
	})
}

func TestPMRoundingNeverCrosses(t *testing.T) {
	forRandomOrders(func(price, tick market.Price, budget uint64) {
		cash, limit := units(budget).Truncate(2), decimal.New(int64(price), -4)
		shares, _ := cash.QuoRem(limit, derivedDecimals[tick])
		tooDear := cash.GreaterThanOrEqual(shares.Mul(limit.Add(decimal.New(1, -4))))
		got, err := BudgetAmounts(price, tick, market.Cash(budget))
		if (err != nil) != tooDear || err == nil && (!units(got.Maker).Equal(cash) || !units(got.Taker).Equal(shares)) {
			t.Fatalf("$%s at %sc on tick %sc: %v, %v; want %s shares", units(budget), price, tick, got, err, shares)
		}
	})
	if got := must.Get(BudgetAmounts(700, 100, market.Dollar)); got != (Amounts{1_000_000, 14_285_700}) {
		t.Errorf("$1 at 7c: %v", got)
	}
}

func TestPMRoundingFineTicks(t *testing.T) {
	if got := must.Get(BudgetAmounts(9850, 10, 9_980_000)); got != (Amounts{9_980_000, 10_131_970}) {
		t.Errorf("$9.98 at 98.5c: %v", got)
	}
}

func TestPMRulesTickGrid(t *testing.T) {
	if _, err := ShareAmounts(false, 70, 50, market.Contract); err == nil || !strings.Contains(err.Error(), "0.5c or 1c") {
		t.Errorf("0.7c on a half-cent grid: %v", err)
	}
	for _, c := range [][3]int64{{0, 100, 1e6}, {10_000, 100, 1e6}, {5000, 0, 1e6}, {5000, 100, 9999}, {5000, 100, -1e6}, {5000, 100, 1 << 62}} {
		_, byShares := ShareAmounts(true, market.Price(c[0]), market.Price(c[1]), market.Size(c[2]))
		_, byBudget := BudgetAmounts(market.Price(c[0]), market.Price(c[1]), market.Cash(c[2]))
		if byShares == nil || byBudget == nil {
			t.Errorf("price, tick and quantity %v: %v, %v", c, byShares, byBudget)
		}
	}
}

func TestOrderHashAgreesWithAPITypes(t *testing.T) {
	fields := func(declaration string) (list []apitypes.Type) {
		for field := range strings.SplitSeq(declaration, ",") {
			kind, name, _ := strings.Cut(field, " ")
			list = append(list, apitypes.Type{Name: name, Type: kind})
		}
		return list
	}
	types := apitypes.Types{
		"EIP712Domain": fields("string name,string version,uint256 chainId,address verifyingContract"),
		"Order":        fields(orderType[len("Order(") : len(orderType)-1]),
	}
	number := func(n uint64) *big.Int { return new(big.Int).SetUint64(n) }
	random := rand.New(rand.NewPCG(3, 4))
	for i := range uint64(48) {
		w := Wallet{Key: testWalletKey(), Funder: common.BigToAddress(number(random.Uint64())), Type: SignatureType(i % 4)}
		o := Order{
			Exchange: Exchange(i % 3), TokenID: crypto.Keccak256Hash([]byte{byte(i)}).Big().String(), Sell: i/12%2 == 1,
			Amounts: Amounts{random.Uint64(), random.Uint64()}, Salt: random.Uint64N(1 << 53), Time: time.UnixMilli(random.Int64N(1 << 42)),
		}
		want, _, err := apitypes.TypedDataAndHash(apitypes.TypedData{
			Types: types, PrimaryType: "Order",
			Domain: apitypes.TypedDataDomain{
				Name: "Polymarket CTF Exchange", Version: []string{"2", "2", "3"}[o.Exchange],
				ChainId: math.NewHexOrDecimal256(137), VerifyingContract: o.Exchange.Address().Hex(),
			},
			Message: apitypes.TypedDataMessage{
				"salt": number(o.Salt), "maker": w.Funder.Hex(), "signer": w.OrderSigner().Hex(), "tokenId": o.TokenID,
				"makerAmount": number(o.Maker), "takerAmount": number(o.Taker), "side": number(i / 12 % 2), "signatureType": number(i % 4),
				"timestamp": big.NewInt(o.Time.UnixMilli()), "metadata": o.Metadata[:], "builder": o.Builder[:],
			},
		})
		if id, _, signErr := w.SignOrder(&o); err != nil || signErr != nil || !bytes.Equal(id[:], want) {
			t.Fatalf("%+v: got %x, %v; want %x, %v", o, id, signErr, want, err)
		}
	}
}

func TestSaltFitsAJSONNumber(t *testing.T) {
	seen := map[uint64]bool{}
	for range 100 {
		salt := NewSalt()
		if salt >= 1<<53 || seen[salt] {
			t.Fatalf("salt %d is too large or repeated", salt)
		}
		seen[salt] = true
	}
}

func testAPIKey(secret string) (*APIKey, error) {
	return NewAPIKey(common.Address{}, Credentials{NewSecret("the-key"), NewSecret(secret), NewSecret("the-passphrase")})
}

func TestAPISecretInEverySpelling(t *testing.T) {
	sign := func(secret string) string {
		return string(must.Get(testAPIKey(secret)).AppendSignature(nil, time.Unix(1, 0), "GET", "/", nil))
	}
	for _, secret := range []string{"+/+/YQ==", "+/+/YQ", "-_-_YQ"} {
		if sign(secret) != sign("-_-_YQ==") {
			t.Errorf("%s signs differently", secret)
		}
	}
	if _, err := NewAPIKey(common.Address{}, Credentials{NewSecret("a\r\nHost: b"), NewSecret("YQ"), NewSecret("c")}); err == nil {
		t.Error("a key that would break out of its header was taken")
	}
}

func TestStampingAllocatesNothing(t *testing.T) {
	key, body, dst := must.Get(testAPIKey("YQ")), make([]byte, 1200), make([]byte, 0, 44)
	if n := testing.AllocsPerRun(100, func() { key.AppendSignature(dst, time.Now(), "POST", "/order", body) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkSignOrder(b *testing.B) {
	w := Wallet{Key: testWalletKey(), Type: DepositWallet}
	o := Order{TokenID: strings.Repeat("7", 77), Amounts: Amounts{5_200_000, 10_000_000}, Time: time.Now()}
	for b.Loop() {
		if _, _, err := w.SignOrder(&o); err != nil {
			b.Fatal(err)
		}
	}
}
