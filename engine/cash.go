package engine

import (
	"slices"

	"github.com/sf-engine/sf/market"
)

// shard is a part of an account's cash that only some markets can spend.
type shard struct {
	index int
	// cash is the venue's latest figure, moved by the fills booked since.
	cash market.Cash
	// doubt is the part of it that may not be there. A balance is not read at the
	// same moment as the fills, so it can lack a purchase or already have a sale.
	doubt     market.Cash
	committed market.Cash // to working buys
}

func (s *shard) spare() market.Cash { return s.cash - s.doubt - s.committed }

func (a *account) balances() []market.Balance {
	balances := []market.Balance{}
	for _, s := range a.shards {
		balances = append(balances, market.Balance{Shard: s.index, Cash: s.cash})
	}
	slices.SortFunc(balances, func(x, y market.Balance) int { return x.Shard - y.Shard })
	return balances
}

func (a *account) doubts() (doubts []market.Balance) {
	for _, s := range a.shards {
		if s.doubt != 0 {
			doubts = append(doubts, market.Balance{Shard: s.index, Cash: s.doubt})
		}
	}
	return doubts
}

func (a *account) setBalances(balances []market.Balance) {
	for _, s := range a.shards {
		s.cash = 0
	}
	for _, b := range balances {
		a.shard(b.Shard).cash = b.Cash
	}
}

func (a *account) shard(index int) *shard {
	for _, s := range a.shards {
		if s.index == index {
			return s
		}
	}
	a.shards = append(a.shards, &shard{index: index})
	return a.shards[len(a.shards)-1]
}

// mergeBalances takes a statement's figures. Where one is above our own, the excess
// is in doubt as far as outlays that it may lack would explain it.
func (a *account) mergeBalances(st *market.Statement) {
	ours := map[*shard]market.Cash{}
	for _, s := range a.shards {
		ours[s] = s.cash - s.doubt
	}
	a.setBalances(st.Balances)
	a.CashRead = a.e.now
	seen := min(st.Began, st.AsOf).Add(-missGap)
	for _, s := range a.shards {
		var lately market.Cash
		for _, f := range a.fillLog {
			if f.stake.m.terms.Shard == s.index {
				lately += f.outlayAfter(seen)
			}
		}
		s.doubt = min(max(s.cash-ours[s], 0), lately)
	}
}

// outlayAfter is the most that a fill can have taken from the venue's balance after
// t. Cash moves at any time from the match until the trade is final, and a sale that
// fails gives back what it brought.
func (f *fill) outlayAfter(t market.Time) market.Cash {
	if f.Status.Final() && max(f.Time, f.Concluded) < t || f.Sell && f.Status != market.Failed {
		return 0
	}
	return f.Value + f.Fee
}

// moveCash adds a fill's effect on cash, or takes it back.
func (f *fill) moveCash(amount market.Cash) {
	a := f.stake.account
	s := a.shard(f.stake.m.terms.Shard)
	if s.cash += amount; amount > 0 && f.Time <= a.CashRead {
		s.doubt += amount
	}
	a.e.touchLightly(a)
}
