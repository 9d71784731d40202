package benchmark

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"
	"uuid"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/market"
)

// A book rests at 46 to 54, and the trigger is an ask at 50. That meets an intent to
// buy at 50, and takes the mid below a quote's bid at 49.
const (
	restingBid = 46 * market.Cent
	restingAsk = 54 * market.Cent
	triggerAsk = 50 * market.Cent
	quotedBid  = 49 * market.Cent
	orderSize  = 10 * market.Contract
)

const (
	// lanes is how many markets take turns, so that each has time to be armed again.
	lanes = 12
	// slot parts the clients' triggers. The daemon's comes last in a round, and has
	// the rest of it for what follows an order: storing, and signing the next.
	slot         = 2500 * time.Microsecond
	warmUpRounds = 3 // in each lane
	patience     = 20 * time.Second
)

var orderRoles = [...]role{asBaseline, asFloor, asDaemon}

type orderCase struct {
	name      string
	venue     market.Venue
	kalshiKey string
	cancels   bool
	period    time.Duration // of a round
}

var orderCases = []orderCase{
	{name: "order-kalshi-rsa", venue: kalshi.Venue, kalshiKey: "rsa", period: 4 * slot},
	{name: "order-kalshi-ed25519", venue: kalshi.Venue, kalshiKey: "ed25519", period: 4 * slot},
	{name: "order-polymarket", venue: polymarket.Venue, period: 4 * slot},
	// A quote moves away and back in each round, which takes four signatures.
	{name: "cancel-kalshi-rsa", venue: kalshi.Venue, kalshiKey: "rsa", cancels: true, period: 6 * slot},
}

// wantsOrders asks by the paced case's name, which contains the hot one's.
func (o *Options) wantsOrders(c orderCase) bool { return o.wants(c.name + pacedVariant) }

// tickToOrder times a venue's writing of a frame to its reading of the request.
func tickToOrder(ctx context.Context, options Options) (results []Result, err error) {
	rounds := 500/lanes + 1
	if options.Quick {
		rounds = 1
	}
	for _, c := range orderCases {
		if !options.wantsOrders(c) {
			continue
		}
		hot, paced, err := c.measure(ctx, rounds)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		results = append(results, hot, paced)
	}
	return results, nil
}

func (c *orderCase) measure(ctx context.Context, rounds int) (hot, paced Result, err error) {
	s, err := newStage(c.kalshiKey)
	if err != nil {
		return hot, paced, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	markets, err := s.plainMarkets(ctx, c.venue)
	if err != nil {
		return hot, paced, err
	}
	var runs []*run
	for _, role := range orderRoles {
		r := &run{orderCase: c, role: role}
		if r.client, err = s.start(ctx, job{Role: role, Cancels: c.cancels}, restingBooks(markets)); err != nil {
			return hot, paced, err
		}
		for lane := range lanes {
			if err := r.arm(lane); err != nil {
				return hot, paced, err
			}
		}
		runs = append(runs, r)
	}
	if _, err = c.race(ctx, runs, warmUpRounds, (*run).triggerHot); err != nil {
		return hot, paced, err
	}
	if hot, err = c.race(ctx, runs, rounds, (*run).triggerHot); err != nil {
		return hot, paced, err
	}
	paced, err = c.race(ctx, runs, rounds, (*run).triggerCold)
	paced.Name += pacedVariant
	return hot, paced, err
}

func restingBooks(markets []*market.Market) *stream {
	s, random := newStream(markets[0].Venue), rand.New(rand.NewPCG(1, 2))
	for _, m := range markets {
		f := newEmptyFlow(*m, random)
		f.Name = uuid.New().String()
		for behind := market.Price(0); behind < restingBid; behind += market.Cent {
			f.set(market.Bid, restingBid-behind, f.size())
			f.set(market.Ask, restingAsk+behind, f.size())
		}
		s.list(f)
	}
	return s
}

// run is one client's part in a case.
type run struct {
	*orderCase
	*client
	role  role
	marks [lanes]string

	triggering sync.Mutex // a venue that runs late must not mix two trials' frames
	recording  sync.Mutex
	times      latencies
}

// race keeps to a timetable that is fixed beforehand, whether or not requests come.
func (c *orderCase) race(ctx context.Context, runs []*run, rounds int, pull trigger) (Result, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var racing sync.WaitGroup
	start := time.Now().Add(lanes * c.period)
	for turn, r := range runs {
		r.times = newLatencies()
		for lane := range lanes {
			racing.Go(func() {
				due := start.Add(time.Duration(turn)*slot + time.Duration(lane)*c.period)
				for round := 0; round < rounds && ctx.Err() == nil; round++ {
					if err := r.trial(ctx, lane, due.Add(time.Duration(round)*lanes*c.period), pull); err != nil {
						fail(fmt.Errorf("the %s client: %w", r.role, err))
					}
				}
			})
		}
	}
	racing.Wait()
	baseline, floor, sf := runs[0].times, runs[1].times, runs[2].times
	result := compareLatencies(c.name, sf, baseline)
	result.FloorNs, result.curves = floor.at(50), []latencies{sf, baseline, floor}
	return result, context.Cause(ctx)
}

// trigger writes the frame that provokes a request, and returns when it did so.
type trigger func(*run, *flow) time.Time

// triggerCold finds the client asleep, having heard nothing for milliseconds.
func (r *run) triggerCold(f *flow) (written time.Time) {
	r.watch(func() { written = r.setAsk(f, triggerAsk, orderSize) }, func() {})
	return written
}

// triggerHot takes the place of one frame in a steady stream.
func (r *run) triggerHot(f *flow) (written time.Time) {
	others := chatter{feed: r.stream}
	others.lead()
	r.watch(func() {
		others.awaitTurn()
		written = r.setAsk(f, triggerAsk, orderSize)
	}, others.carryOn)
	return written
}

// trial charges the client with any time for which it has held the trigger up by
// being slow over the last one, so that a stall counts against every trial it delays.
func (r *run) trial(ctx context.Context, lane int, due time.Time, pull trigger) error {
	overdue := max(time.Since(due), 0)
	time.Sleep(time.Until(due))
	method, f := http.MethodPost, r.flows[lane]
	if r.cancels {
		method = http.MethodDelete
	}
	r.triggering.Lock()
	arrival := r.await(method, r.marks[lane])
	written := pull(r, f)
	r.triggering.Unlock()
	select {
	case read := <-arrival:
		if read.Before(written) {
			return errors.New("a request came before its trigger")
		}
		r.recording.Lock()
		r.times.add(overdue + read.Sub(written))
		r.recording.Unlock()
	case <-time.After(patience):
		return errors.New("no request followed the trigger")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if r.role == asFloor { // it would answer the ask's removal too
		return nil
	}
	r.setAsk(f, triggerAsk, 0)
	return r.arm(lane)
}

func (r *run) arm(lane int) error {
	reply, err := r.ask(request{Market: &lane})
	r.marks[lane] = reply.Mark
	return err
}
