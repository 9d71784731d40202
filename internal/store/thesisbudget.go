package store

import (
	"context"
	"database/sql"

	"github.com/sf-engine/sf/market"
)

// ReserveSpending counts amount against a day's spending on a model, unless that
// would pass limit. It needs no lock on the home: the transaction is the lock.
func (s *Store) ReserveSpending(ctx context.Context, day string, amount, limit market.Cash) (reserved bool, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		var spent market.Cash
		if err := tx.QueryRowContext(ctx, "SELECT coalesce(sum(spent), 0) FROM model_spending WHERE day = ?", day).Scan(&spent); err != nil {
			return err
		}
		if reserved = spent < limit && amount <= limit-spent; !reserved {
			return nil
		}
		_, err := tx.ExecContext(ctx, "REPLACE INTO model_spending VALUES (?, ?)", day, spent+amount)
		return err
	})
	return reserved, s.explain(err)
}

// SettleSpending corrects a day's spending by the difference between a cost and its reservation.
func (s *Store) SettleSpending(ctx context.Context, day string, difference market.Cash) error {
	_, err := s.db.ExecContext(ctx, "UPDATE model_spending SET spent = spent + ? WHERE day = ?", difference, day)
	return s.explain(err)
}
