package gateway

import (
	"context"
	"maps"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

type answers struct {
	Host
	ids []market.ID
}

func (a *answers) Report(r *market.Report) { a.ids = append(a.ids, r.Order.ID) }

func TestShelfServesUrgentFirstAndForgetsTheDiscarded(t *testing.T) {
	const inHand, ahead, discarded, refused, urgent market.ID = 1, 2, 3, 4, 5
	synctest.Test(t, func(t *testing.T) {
		var host answers
		var prepared []market.ID
		proceed := make(chan struct{})
		shelf := NewShelf(&host, func(_ context.Context, a *engine.Action) (market.ID, market.Report) {
			<-proceed
			if prepared = append(prepared, a.Order.ID); a.Order.ID == refused {
				return 0, Refuse(refused, market.RefusedInvalid, "no")
			}
			return a.Order.ID, market.Report{Kind: market.ReportSigned}
		})
		go shelf.Run(t.Context())
		var action engine.Action // reused, as the core reuses its own
		for id := inHand; id <= urgent; id++ {
			action.Order.ID, action.Urgent = id, id == urgent
			shelf.Prepare(&action).Flush()
			synctest.Wait()
		}
		shelf.Take(inHand)
		shelf.Take(discarded)
		close(proceed)
		synctest.Wait()

		if !slices.Equal(prepared, []market.ID{inHand, urgent, ahead, refused}) || !slices.Equal(host.ids, []market.ID{urgent, ahead, refused}) {
			t.Errorf("prepared %v and answered %v", prepared, host.ids)
		}
		if ready := slices.Sorted(maps.Keys(shelf.ready)); !slices.Equal(ready, []market.ID{ahead, urgent}) {
			t.Errorf("the shelf holds %v", ready)
		}
		_, first := shelf.Take(ahead)
		if _, second := shelf.Take(ahead); !first || second {
			t.Errorf("an order could be taken: %v, and again: %v", first, second)
		}
	})
}
