package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/internal/thesis"
)

var newFixture = flag.String("write-fixture", "", "add a home written by this build to testdata/homes, under this `name`")

const fixtures = "testdata/homes"

// contents is all that a build reads from a home.
type contents struct {
	VenueURL     string // to which its live records belong; nothing connects to it
	Limits       map[string]json.Number
	Trading      bool
	Records      *engine.Records
	Events       []store.Event
	Destinations []store.Destination
	Theses       []*thesis.Thesis
	Looks        []store.Look
	Replay       struct{ Frames, Books json.RawMessage }
}

func (r *rig) contentsOf(home, venueURL string) []byte {
	r.t.Helper()
	ctx := r.t.Context()
	cfg, err := config.Load(func(name string) string { return map[string]string{"SF_HOME": home, "SF_VENUE_URL": venueURL}[name] })
	r.check(err)
	a, err := app.Open(ctx, app.Options{Config: cfg, Detached: true, Passive: true})
	r.check(err)
	defer a.Close()
	c := contents{VenueURL: venueURL, Limits: cfg.Risk, Trading: cfg.TradingEnabled}
	var failures [5]error
	c.Records, failures[0] = a.Store.Load(ctx, 0)
	c.Events, failures[1] = a.Store.Events(ctx, 0, -1)
	c.Destinations, failures[2] = a.Store.Destinations(ctx)
	c.Theses, failures[3] = a.Store.Theses(ctx)
	c.Looks, failures[4] = a.Store.Looks(ctx)
	for _, err := range failures {
		r.check(err)
	}
	r.check(json.Unmarshal(r.sf("replay", filepath.Join(home, "capture.ndjson")), &c.Replay))
	text, err := json.Marshal(c)
	r.check(err)
	return text
}

// lost names what one JSON document had that another lacks or has changed. Fields may be added.
func lost(path string, was, is json.RawMessage) (losses []string) {
	var oldFields, fields map[string]json.RawMessage
	var oldItems, items []json.RawMessage
	switch {
	case bytes.Equal(was, is):
	case json.Unmarshal(was, &oldFields) == nil && json.Unmarshal(is, &fields) == nil:
		for name, value := range oldFields {
			losses = append(losses, lost(path+"."+name, value, fields[name])...)
		}
	case json.Unmarshal(was, &oldItems) == nil && json.Unmarshal(is, &items) == nil && len(items) == len(oldItems):
		for i := range items {
			losses = append(losses, lost(fmt.Sprint(path, ".", i), oldItems[i], items[i])...)
		}
	default:
		return []string{fmt.Sprintf("%s was %.200s, and is %.200s", path, was, is)}
	}
	return losses
}

func TestHomesOfEarlierBuildsOpen(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Kalshi)
	if *newFixture != "" {
		r.writeFixture(filepath.Join(fixtures, *newFixture))
	}
	earlier, err := os.ReadDir(fixtures)
	r.check(err)
	for _, fixture := range earlier {
		home := t.TempDir()
		r.check(os.CopyFS(home, os.DirFS(filepath.Join(fixtures, fixture.Name()))))
		was := r.read(filepath.Join(home, "contents.json"))
		var written struct{ VenueURL string }
		r.check(json.Unmarshal(was, &written))
		for _, loss := range lost(fixture.Name(), was, r.contentsOf(home, written.VenueURL)) {
			t.Error(loss)
		}
		r.env = append(r.env, "SF_HOME="+home)
		if held := decode[[]struct{ Position int }](r, "positions", "--paper"); len(held) != 1 || held[0].Position != 10 {
			t.Errorf("%s: the paper ledger has %+v", fixture.Name(), held)
		}
	}
}

// writeFixture makes every kind of record. No key goes into the fixture.
func (r *rig) writeFixture(dir string) {
	kalshi, polymarket := r.market.Name, r.markets(sim.Polymarket)[0].Name
	run := func(line string) []byte {
		return r.sf(strings.Fields(strings.NewReplacer("KALSHI", kalshi, "POLYMARKET", polymarket).Replace(line))...)
	}
	cfg, err := config.Load(r.variable)
	r.check(err)
	inForce := cfg.File
	r.check(cfg.Update(func(file *config.File) {
		*file = inForce
		file.KalshiPrivateKeyPath, file.PolymarketPrivateKeyPath, file.Endpoints = "kalshi.pem", "wallet.key", config.Endpoints{}
	}))
	r.record(kalshi, polymarket)
	r.startRuntime()
	for _, line := range []string{
		"risk set maxOrderUsd 150.5", "fair set KALSHI 55.5", "pair add KALSHI POLYMARKET", "watchlist add KALSHI",
		"alerts create --watch KALSHI --type price_above --threshold 60", "buy KALSHI 10 --market --paper",
		"buy KALSHI 10.25 --market", "sell KALSHI 4 --market", "buy POLYMARKET 10 --side no --market", "buy POLYMARKET 10 --price 30",
		"intent sell KALSHI 5 --trigger trail:5", "intent buy POLYMARKET 10 --trigger below:20 --hold 1s --rest", "quote create KALSHI --layers 2",
	} {
		run(line)
	}
	r.stopRuntime()
	run("webhooks add " + r.sim.Info().URL + "/hook")
	var imported struct{ ThesisID string }
	r.check(json.Unmarshal(run("thesis import "+filepath.Join(moduleRoot, "docs", "examples", "thesis.json")), &imported))
	run("signal " + imported.ThesisID + " Noted")
	run("context")

	r.check(os.MkdirAll(fixtures, 0o700))
	r.check(os.Mkdir(dir, 0o700)) // a fixture is never written again
	r.check(os.WriteFile(filepath.Join(dir, "contents.json"), r.contentsOf(r.home(), cfg.VenueURL), 0o600))
	for _, name := range []string{"sf.db", "config.json", "capture.ndjson"} {
		r.check(os.WriteFile(filepath.Join(dir, name), r.read(filepath.Join(r.home(), name)), 0o600))
	}
}

func TestLostSeesARenamedField(t *testing.T) {
	t.Parallel()
	const was = `{"a":[{"size":1,"fee":2}]}`
	if got := lost("", []byte(was), []byte(`{"b":0,"a":[{"size":1,"fees":2}]}`)); len(got) != 1 {
		t.Errorf("got %q", got)
	}
}
