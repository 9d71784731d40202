package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
)

const (
	// previewLines is how much of a recording is read ahead to find its markets. Any others are
	// listed when their first snapshot is played.
	previewLines = 5000
	// longestGap is what a longer silence in the recording is cut to.
	longestGap = time.Second
)

// Recorded is all that a recording tells about a market.
type Recorded struct {
	Venue, ID string
	Yes, No   string // Polymarket's tokens; the second may be unknown
	Tick      exchange.Num
}

// Stage is where a recording is played. Its methods run with the world to themselves.
type Stage interface {
	List(Recorded) *exchange.Market
	SetTick(*exchange.Market, exchange.Num)
}

// Player makes the other traders do what a recording shows.
type Player struct {
	world *exchange.World
	stage Stage
	path  string
	parts map[string]*part
	// assets holds the tokens that the preview saw for each Polymarket market.
	assets map[string][]string
}

// part is one market, with its book as recorded: without the account's orders or their effects.
type part struct {
	Recorded
	market *exchange.Market
	book   [2]map[exchange.Num]exchange.Num
	behind bool // the market does not show this book yet
}

// NewPlayer lists the markets at the head of a recording, each with its opening book.
func NewPlayer(world *exchange.World, stage Stage, path string) (*Player, error) {
	r, err := openRecording(path)
	if err != nil {
		return nil, err
	}
	defer r.close()
	p := &Player{world: world, stage: stage, path: path, parts: map[string]*part{}, assets: map[string][]string{}}
	var openings []event
	for r.number < previewLines || len(openings) == 0 {
		events, _, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for _, e := range events {
			p.noteAsset(e)
			if e.kind == snapshot {
				openings = append(openings, e)
			}
		}
	}
	if len(openings) == 0 {
		return nil, fmt.Errorf("capture %s has no book snapshot: make one with sf record", path)
	}
	world.Do(func() {
		for _, e := range openings {
			if p.parts[e.market] == nil {
				p.apply(e)
			}
		}
	})
	return p, nil
}

func (p *Player) noteAsset(e event) {
	if seen := p.assets[e.market]; len(seen) == 0 || len(seen) == 1 && seen[0] != e.asset {
		p.assets[e.market] = append(seen, e.asset)
	}
}

// Play runs through the recording at a multiple of its own pace, and leaves its last books standing.
func (p *Player) Play(ctx context.Context, speed float64) error {
	r, err := openRecording(p.path)
	if err != nil {
		return err
	}
	defer r.close()
	due, last := time.Now(), int64(0)
	for ctx.Err() == nil {
		events, at, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if len(events) == 0 {
			continue
		}
		gap := min(max(time.Duration(at-cmp.Or(last, at)), 0), longestGap)
		due, last = due.Add(time.Duration(float64(gap)/speed)), at
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(due)):
			p.world.Do(func() {
				for _, e := range events {
					p.apply(e)
				}
			})
		}
	}
	return nil
}

func (p *Player) list(opening event) *part {
	recorded := Recorded{Venue: opening.venue, ID: opening.market, Yes: opening.asset, Tick: cmp.Or(opening.tick, exchange.Cent)}
	for _, asset := range p.assets[opening.market] {
		if asset != opening.asset {
			recorded.No = asset
		}
	}
	for _, level := range append(opening.book[exchange.Bid], opening.book[exchange.Ask]...) {
		for opening.tick == 0 && level.Price%recorded.Tick != 0 && recorded.Tick > exchange.Pip {
			recorded.Tick /= 10
		}
	}
	p.parts[opening.market] = &part{Recorded: recorded, market: p.stage.List(recorded)}
	return p.parts[opening.market]
}

func (p *Player) apply(e event) {
	pt := p.parts[e.market]
	if pt == nil {
		if e.kind != snapshot {
			return
		}
		pt = p.list(e)
	}
	no := e.asset != pt.Yes
	if no {
		e = e.mirrored()
	}
	switch e.kind {
	case snapshot:
		pt.replace(e.book)
	case levelChanged:
		pt.set(e.side, exchange.Level{Price: e.Price, Size: pt.book[e.side][e.Price] + e.Size})
	case levelSet:
		pt.set(e.side, e.Level)
	case traded:
		if pt.market.Status == exchange.Open && e.Size > 0 {
			pt.market.Print(exchange.Order{Side: e.side, Price: e.Price, Left: e.Size, No: no})
		}
	case tickChanged:
		if e.tick > 0 && e.tick != pt.market.Grid.Step(0) {
			p.stage.SetTick(pt.market, e.tick)
		}
	}
}

func (pt *part) replace(book [2][]exchange.Level) {
	for side, levels := range book {
		pt.book[side] = make(map[exchange.Num]exchange.Num, len(levels))
		for _, level := range levels {
			pt.book[side][level.Price] = max(level.Size, 0)
		}
	}
	pt.catchUp()
}

func (pt *part) set(side exchange.Side, level exchange.Level) {
	level.Size = max(level.Size, 0)
	if pt.book[side][level.Price] == level.Size {
		return // Polymarket tells each change twice
	}
	pt.book[side][level.Price] = level.Size
	if pt.behind || pt.market.Status != exchange.Open || pt.market.Crosses(side, level.Price) {
		pt.catchUp()
		return
	}
	pt.market.SetLevel(side, level)
}

// catchUp shows the whole recorded book, unless it is in the middle of a match: recorded orders
// must not trade with each other, since the recording has its own trades.
func (pt *part) catchUp() {
	var book [2][]exchange.Level
	var best [2]exchange.Num
	for side, sizes := range pt.book {
		for price, size := range sizes {
			if size > 0 {
				book[side] = append(book[side], exchange.Level{Price: price, Size: size})
				best[side] = max(best[side], exchange.Side(side).Pays(price))
			}
		}
	}
	pt.behind = best[exchange.Bid]+best[exchange.Ask] >= exchange.One || pt.market.Status != exchange.Open
	if !pt.behind {
		pt.market.Replace(book[exchange.Bid], book[exchange.Ask])
	}
}
