package polymarket

import (
	"encoding/json"

	"github.com/gorilla/websocket"

	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

var manners = wire.Manners{SlowCode: websocket.CloseTryAgainLater, SlowReason: "slow consumer: send buffer full"}

// maxAssets is how many assets of one connection get a snapshot. Later ones get only changes.
const maxAssets = 500

// watcher is one connection to the market channel.
type watcher struct {
	venue  *Venue
	socket *wire.Socket
	assets map[string]bool
	extras bool // custom_feature_enabled
}

func (v *Venue) beginWatcher(socket *wire.Socket) wire.Session {
	w := &watcher{venue: v, socket: socket, assets: map[string]bool{}}
	v.watchers[w] = true
	return w
}

func (w *watcher) End() { delete(w.venue.watchers, w) }

// command decodes a client's frame, and reports whether there is more to do than it has done.
func command(socket *wire.Socket, text []byte, into any) bool {
	if string(text) == "PING" {
		socket.SendAlways([]byte("PONG"))
		return false
	}
	if json.Unmarshal(text, into) != nil {
		socket.Send([]byte("INVALID OPERATION"))
		return false
	}
	return true
}

func (w *watcher) Receive(text []byte) {
	request := struct {
		Operation string   `json:"operation"`
		Assets    []string `json:"assets_ids"`
		Extras    bool     `json:"custom_feature_enabled"`
		Dump      bool     `json:"initial_dump"`
	}{Dump: true}
	if !command(w.socket, text, &request) {
		return
	}
	switch request.Operation {
	case "", "subscribe":
		w.extras = w.extras || request.Extras
		w.subscribe(request.Assets, request.Dump)
	case "unsubscribe":
		for _, asset := range request.Assets {
			delete(w.assets, asset)
		}
	default:
		w.socket.Send([]byte("INVALID OPERATION"))
	}
}

type snapshotJSON struct {
	bookCore
	Tick    string `json:"tick_size"`
	Event   string `json:"event_type"`
	Last    string `json:"last_trade_price"`
	Version string `json:"version,omitempty"`
}

func (w *watcher) subscribe(assets []string, dump bool) {
	held, snapshots := len(w.assets), []snapshotJSON{}
	for _, asset := range assets {
		t, traded := w.venue.traded(asset)
		if traded && !w.assets[asset] && len(w.assets) < maxAssets {
			book := t.book()
			snapshots = append(snapshots, snapshotJSON{book.bookCore, book.Tick, "book", book.Last, book.Version})
		}
		w.assets[asset] = true
	}
	if len(assets) > 0 && len(w.assets) == held {
		w.socket.Send([]byte("NO NEW ASSETS"))
	} else if dump && !w.venue.Faults.Take(fault.NoSnapshot) {
		w.socket.Send(append(wire.JSON(snapshots), '\n'))
	}
}

// audience is the connections that hold either token of a market.
type audience []*watcher

func (v *Venue) audience(m *market) (found audience) {
	for w := range v.watchers {
		if w.assets[m.assets[0]] || w.assets[m.assets[1]] {
			found = append(found, w)
		}
	}
	return found
}

func (a audience) holding(t token) audience {
	return wire.Filter(a, func(w *watcher) bool { return w.assets[t.id()] })
}

func (a audience) withExtras() audience {
	return wire.Filter(a, func(w *watcher) bool { return w.extras })
}

func (a audience) send(frame []byte) {
	for _, w := range a {
		w.socket.Send(frame)
	}
}
