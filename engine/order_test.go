package engine_test

import (
	"slices"
	"testing"
)

// expect runs a command, and fails unless its output is just this.
func (r *rig) expect(command string, want ...string) {
	r.t.Helper()
	if got := r.run(command); !slices.Equal(got, want) {
		r.t.Errorf("%s:\n got %q\nwant %q", command, got, want)
	}
}

func TestReportsInAnyOrder(t *testing.T) {
	const fill, update, reply = "venue fills o1 10 at=51 fee=0.17", "venue ends o1 matched=10", "venue opens o1 matched=0"
	t.Run("PM orders: fill before ack", func(t *testing.T) {
		for _, reports := range [][]string{
			{fill, update, reply}, {fill, reply, update}, {update, fill, reply},
			{update, reply, fill}, {reply, fill, update}, {reply, update, fill},
		} {
			r := newRig(t)
			r.run("feed P book 48 / 51", "intent buy P 10 yes now price=52")
			r.run(reports...)
			r.expect("wait 1m")
			r.expect("show o1", "filled, 10 of 10 filled")
			r.expect("show i1", "filled, 10 of 10 filled: its quantity has traded")
			r.expect("show positions", "P: 10 yes, 0 no, cost $5.10, realised -$0.17, fees $0.17")
			if len(r.orders) != 1 {
				t.Errorf("%q: %d orders were sent", reports, len(r.orders))
			}
		}
	})
}
