package market_test

import (
	"math"
	"math/big"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func TestMulDivEqualsBigInt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.OneOf(rapid.Int64(), rapid.Just[int64](math.MinInt64)).Draw(t, "a")
		b, divisor := rapid.Int64Min(0).Draw(t, "b"), rapid.Int64Min(1).Draw(t, "divisor")
		rounding := market.Rounding(rapid.Bool().Draw(t, "up"))

		want, rest := new(big.Int).DivMod(new(big.Int).Mul(big.NewInt(a), big.NewInt(b)), big.NewInt(divisor), new(big.Int))
		if rounding == market.Up && rest.Sign() != 0 {
			want.Add(want, big.NewInt(1))
		}
		if want.CmpAbs(big.NewInt(math.MaxInt64)) > 0 {
			want.SetInt64(math.MaxInt64 * int64(want.Sign()))
		}
		if got := market.MulDiv(a, b, divisor, rounding); got != want.Int64() {
			t.Fatalf("got %d, want %s", got, want)
		}
	})
}

func TestTimeStopsAtNever(t *testing.T) {
	if got := market.Never.Add(time.Second); got != market.Never {
		t.Errorf("a second after never is %s", got)
	}
	if got := market.At(time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)); got != market.Never {
		t.Errorf("the year 9999 is %s", got)
	}
}

func TestValueRoundsAgainstUs(t *testing.T) {
	const price, size = 3301, 15
	for direction, want := range map[market.Direction]market.Cash{
		market.Buying(market.Yes): 5, market.Selling(market.Yes): 4,
		market.Buying(market.No): 11, market.Selling(market.No): 10,
	} {
		if got := direction.Value(price, size); got != want {
			t.Errorf("%s %s: %s, want %s", direction.Verb(), direction.Outcome(), got, want)
		}
	}
}

func TestCheckSize(t *testing.T) {
	m := market.Market{MinSize: 5 * market.Contract, SizeStep: market.Contract / 100}
	for size, valid := range map[market.Size]bool{
		5_000_000: true, 5_010_000: true, 5_001_000: false, 4_990_000: false, 0: false, market.MaxSize + market.Contract: false,
	} {
		if err := m.CheckSize(size); (err == nil) != valid {
			t.Errorf("size %s: %v", size, err)
		}
	}
}
