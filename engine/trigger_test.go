package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sf-engine/sf/engine"
)

// bookAt is a snapshot, two cents wide, in which verb trades side at a price in its own terms.
func bookAt(m, verb, side string, cents int) string {
	bid, ask := cents-2, cents
	if verb == "sell" {
		bid, ask = cents, cents+2
	}
	if side == "no" {
		bid, ask = 100-ask, 100-bid
	}
	return fmt.Sprintf("feed %s book %d / %d", m, bid, ask)
}

func TestTriggersFireAtTheirThresholds(t *testing.T) {
	// Each starts at 40, with a fair price of 40, and is met by the last of its prices alone.
	for _, c := range []struct {
		verb, trigger string
		prices        []int
		limit         int
	}{
		{"buy", "below:35", []int{36, 35}, 35},
		{"buy", "above:45", []int{44, 45}, 50},
		{"buy", "trail:3", []int{42, 30, 32, 33}, 38},
		{"buy", "edge:4", []int{37, 36}, 36},
		{"sell", "below:35", []int{36, 35}, 30},
		{"sell", "above:45", []int{44, 45}, 45},
		{"sell", "trail:3", []int{38, 50, 48, 47}, 42},
		{"sell", "edge:4", []int{43, 44}, 44},
	} {
		eachContract(t, c.verb+" "+c.trigger, func(r *rig, m, side string) {
			r.run(bookAt(m, c.verb, side, 40), fmt.Sprint("fair ", m, " ", map[string]int{"yes": 40, "no": 60}[side]))
			r.expect(fmt.Sprint("intent ", c.verb, " ", m, " 10 ", side, " ", c.trigger))
			last := len(c.prices) - 1
			for _, cents := range c.prices[:last] {
				r.expect(bookAt(m, c.verb, side, cents))
				r.expect("wait 100ms")
			}
			r.expect(bookAt(m, c.verb, side, c.prices[last]), fmt.Sprintf("send o1: %s %s 10 %s at %d ioc", m, c.verb, side, c.limit))
			// It was signed ahead, so the tick's own step is one write.
			if len(r.actions) == 0 || !slices.Equal(r.actions[0], []engine.ActionKind{engine.Send}) {
				r.t.Errorf("the tick asked for %v, not for one Send", r.actions)
			}
		})
	}
}

func TestNowAndTimeTriggers(t *testing.T) {
	for _, verb := range []string{"buy", "sell"} {
		eachContract(t, verb, func(r *rig, m, side string) {
			intent, sent := fmt.Sprint("intent ", verb, " ", m, " 5 ", side), fmt.Sprint(m, " ", verb, " 5 ", side, " at 40 ioc")
			r.run(bookAt(m, verb, side, 40))
			r.expect(intent+" now price=40", "send o1: "+sent)
			r.run("venue fills o1 5")
			r.expect(intent + " time:2027-03-01T12:01:00Z price=40")
			r.wait(noon.Sub(r.now) + duration("1m") - duration("1ms"))
			if len(r.orders) != 1 {
				r.t.Fatal("it fired before its time")
			}
			r.expect("wait 0s", "send o2: "+sent)
		})
	}
}

// eachContract runs a test for YES and NO on both venues, with 10 of them held.
func eachContract(t *testing.T, name string, test func(r *rig, m, side string)) {
	for _, m := range []string{"K", "P"} {
		for _, side := range []string{"yes", "no"} {
			t.Run(name+" "+m+" "+side, func(t *testing.T) {
				r := newRig(t)
				r.run("venue "+m+" shows 10 "+side, "wait 11s")
				test(r, m, side)
			})
		}
	}
}

func TestRetriesAreBounded(t *testing.T) {
	for verb, want := range map[string]int{"buy": 10, "sell": 25} {
		r := newRig(t)
		r.run("venue K shows 10 yes", "wait 11s", bookAt("K", verb, "yes", 40), "intent "+verb+" K 10 yes now price=40")
		for answered := 0; answered < len(r.orders) && answered < 100; {
			answered++
			r.run(fmt.Sprint("venue refuses o", answered, " missed: nothing to match"))
			// The same level is not tried twice.
			r.run(bookAt("K", verb, "yes", 40+answered%2*map[string]int{"buy": -1, "sell": 1}[verb]))
			for waited := 0; waited < 60 && len(r.orders) == answered; waited++ {
				r.run("wait 1s")
			}
		}
		if status := r.run("show i1")[0]; len(r.orders) != want || !strings.HasPrefix(status, "failed") {
			t.Errorf("a %s sent %d orders, want %d, and is %s", verb, len(r.orders), want, status)
		}
	}
}
