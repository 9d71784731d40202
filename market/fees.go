package market

import "math/big"

// Fees is a market's fee schedule: rate × size × (p × (1 − p))^exponent.
// The zero value is an unknown schedule, which is not a free one.
type Fees struct {
	Known    bool `json:"known"`
	Taker    Rate `json:"takerRate"`
	Maker    Rate `json:"makerRate"`
	Exponent int  `json:"exponent"`
	// FeeUnit, if set, is the unit to which a fee is rounded up.
	FeeUnit Cash `json:"feeUnit,omitempty"`
	// BalanceUnit, if set, is the unit in which the venue keeps balances. What
	// rounding a fill's cash flow to it takes away is part of the fee.
	BalanceUnit Cash `json:"balanceUnit,omitempty"`
}

// MaxFeeExponent bounds Fees.Exponent; a schedule beyond it is left unknown.
const MaxFeeExponent = 4

// TakerFees is the common schedule in which only takers pay, at rate.
func TakerFees(rate Rate) Fees { return Fees{Known: true, Taker: rate, Exponent: 1} }

// Taking is the fee, rounded up, on one fill of an aggressive order on side.
func (f *Fees) Taking(side Side, p Price, size Size) Cash { return f.charge(f.Taker, side, p, size) }

// Making is the fee, rounded up, on one fill of a resting order on side.
func (f *Fees) Making(side Side, p Price, size Size) Cash { return f.charge(f.Maker, side, p, size) }

// PerContract is the fee at rate on a contract at p, before the rounding that
// a venue applies to a whole fill.
func (f *Fees) PerContract(rate Rate, p Price) Cents { return Cents(f.Formula(rate, p, Contract, Up)) }

// WorstTaking is the most that taking size at limit or better can cost in
// fees: they peak at half the payout.
func (f *Fees) WorstTaking(side Side, limit Price, size Size) Cash {
	if side.Better(limit, Payout/2) {
		limit = Payout / 2
	}
	return f.Taking(side, limit, size)
}

func (f *Fees) charge(rate Rate, side Side, p Price, size Size) Cash {
	fee := f.Formula(rate, p, size, Up)
	if f.FeeUnit > 1 {
		fee = roundUp(fee, f.FeeUnit)
	}
	if f.BalanceUnit > 1 {
		cost := side.Buys().Price(p).Times(size, Up)
		fee = roundUp(cost+fee, f.BalanceUnit) - cost
	}
	return fee
}

// Formula is the schedule's own result, to the millionth of a dollar.
func (f *Fees) Formula(rate Rate, p Price, size Size, r Rounding) Cash {
	const varianceUnit = int64(Payout * Payout)
	variance := int64(p * p.Complement())
	if f.Exponent == 1 || rate == 0 {
		return Cash(MulDiv(int64(size), int64(rate)*variance, int64(Whole)*varianceUnit, r))
	}
	// Other exponents outgrow 128 bits. No market has one today.
	exponent := big.NewInt(int64(f.Exponent))
	top := new(big.Int).Exp(big.NewInt(variance), exponent, nil)
	top.Mul(top, big.NewInt(int64(size))).Mul(top, big.NewInt(int64(rate)))
	bottom := new(big.Int).Exp(big.NewInt(varianceUnit), exponent, nil)
	fee, rest := top.QuoRem(top, bottom.Mul(bottom, big.NewInt(int64(Whole))), new(big.Int))
	if r == Up && rest.Sign() != 0 {
		return Cash(fee.Int64()) + 1
	}
	return Cash(fee.Int64())
}

func roundUp(c, unit Cash) Cash { return (c + unit - 1) / unit * unit }
