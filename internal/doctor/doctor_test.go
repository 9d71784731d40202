package doctor

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

func examine(t *testing.T, home string) map[string]Check {
	t.Helper()
	env := map[string]string{"SF_HOME": home, "SF_VENUE_URL": "http://127.0.0.1:1"}
	byID := map[string]Check{}
	for _, c := range must.Get(Look(t.Context(), func(name string) string { return env[name] })).Examine(t.Context(), Options{Deep: true}) {
		if _, twice := byID[c.ID]; twice || c.Detail == "" || c.Remedy == "" && (c.Status == Warn || c.Status == Fail) {
			t.Errorf("%+v", c)
		}
		byID[c.ID] = c
	}
	return byID
}

// haltedHome has a store in which a limit has halted trading.
func haltedHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	s := must.Get(store.Open(t.Context(), app.StorePath(home), nil))
	defer s.Close()
	e := engine.New(engine.Config{})
	e.Halt(1, "the drawdown")
	if err := s.Save(t.Context(), e.TakeChanges()); err != nil {
		t.Fatal(err)
	}
	return home
}

func TestEveryCheckIsInTheManual(t *testing.T) {
	manual := must.Get(os.ReadFile("../../docs/operating.md"))
	for id := range examine(t, t.TempDir()) {
		_, topic, _ := bytes.Cut([]byte(id), []byte("."))
		if !bytes.Contains(manual, []byte("`"+id+"`")) && !bytes.Contains(manual, []byte("`VENUE."+string(topic)+"`")) {
			t.Errorf("%s is not described", id)
		}
	}
}

func TestAStoredHaltIsFoundAndNothingIsChanged(t *testing.T) {
	home := haltedHome(t)
	before := must.Get(os.ReadFile(app.StorePath(home)))
	checks := examine(t, home)
	if checks["halt"].Detail != "trading is halted: the drawdown" || checks["store.integrity"].Status != OK {
		t.Errorf("%+v", checks)
	}
	files := must.Get(filepath.Glob(filepath.Join(home, "*")))
	if !slices.Equal(files, []string{app.StorePath(home)}) || !bytes.Equal(before, must.Get(os.ReadFile(files[0]))) {
		t.Errorf("the home has changed: %v", files)
	}
}

func TestOnlyTheIntegrityCheckFindsADamagedPage(t *testing.T) {
	const page = 4096
	home := haltedHome(t)
	content := must.Get(os.ReadFile(app.StorePath(home)))
	clear(content[page : 2*page])
	if err := os.WriteFile(app.StorePath(home), content, 0o600); err != nil {
		t.Fatal(err)
	}
	if checks := examine(t, home); checks["store"].Status != OK || checks["store.integrity"].Status != Fail {
		t.Errorf("%+v, %+v", checks["store"], checks["store.integrity"])
	}
}

func TestThresholds(t *testing.T) {
	account := &venues.Preflight{
		Balances: []market.Balance{{Shard: 0, Cash: market.Dollar}, {Shard: 2}},
		Notes:    []gateway.Finding{{Topic: gateway.Cash, Text: "Empty.", Remedy: "Fill it."}},
	}
	for i, c := range []struct {
		got  Check
		want Status
	}{
		{judgeDisk(fullDisk - 1), Fail}, {judgeDisk(fullDisk), Warn}, {judgeDisk(scarceDisk), OK},
		{judgeRoundTrip("", time.Millisecond), OK}, {judgeRoundTrip("", time.Second), Warn},
		{judgeClock(time.Second), OK}, {judgeClock(-notableOffset), Warn},
		{judgeTopic(account, gateway.Cash), Warn}, {judgeTopic(account, gateway.Account), OK},
	} {
		if c.got.Status != c.want || (c.got.Remedy == "") != (c.want == OK) {
			t.Errorf("%d: %+v, want %s", i, c.got, c.want)
		}
	}
}
