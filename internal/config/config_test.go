package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sf-engine/sf/internal/fault"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

// load reads text as config.json in a new home.
func (e env) load(t *testing.T, text string) (*Config, error) {
	e["SF_HOME"] = t.TempDir()
	if err := os.WriteFile(filepath.Join(e["SF_HOME"], "config.json"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(e.get)
}

func TestDefaults(t *testing.T) {
	user := t.TempDir()
	c, err := Load(env{"HOME": user}.get)
	if err != nil || c.Home != filepath.Join(user, ".sf") || c.TradingEnabled || c.Endpoints.KalshiREST != "https://external-api.kalshi.com/trade-api/v2" {
		t.Fatalf("got %+v, %v", c, err)
	}
	if _, err := os.Stat(c.Home); err == nil {
		t.Error("Load created the home")
	}
	if err := c.EnsureHome(); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(c.Home); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestEnvironmentBeatsFileHoweverItWasSaved(t *testing.T) {
	const text = "{\r\n" + `"kalshiKeyId":"file","kalshiPrivateKeyPath":"~/k.pem","polymarketPrivateKeyPath":"w.key","polymarketSignatureType":2,
		"risk":{"maxOrderUsd":12.50},"endpoints":{"polymarketClob":"http://[::1]:9/x/"}}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text, wide} {
		c, err := env{"HOME": "/u", "KALSHI_API_KEY_ID": "env\r", "KALSHI_ENVIRONMENT": "Demo", "POLYMARKET_SIGNATURE_TYPE": "0"}.load(t, saved)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintln(c.KalshiKeyID, c.KalshiPrivateKeyPath, *c.PolymarketSignatureType, c.Risk, c.Endpoints.KalshiUserWS, c.Endpoints.PolymarketCLOB)
		if got != "env /u/k.pem 0 map[maxOrderUsd:12.50] wss://user-ws.demo.kalshi.co/trade-api/ws/v2 http://[::1]:9/x\n" || c.PolymarketPrivateKeyPath != filepath.Join(c.Home, "w.key") {
			t.Error(got, c.PolymarketPrivateKeyPath)
		}
	}
}

func TestVenueURLTakesEveryEndpoint(t *testing.T) {
	c, err := env{"SF_VENUE_URL": "http://127.0.0.1:9/"}.load(t, `{"endpoints":{"kalshiRest":"https://example.invalid"}}`)
	if err != nil {
		t.Fatal(err)
	}
	got := strings.ReplaceAll(fmt.Sprint(c.Endpoints), "://127.0.0.1:9", "")
	if got != "{http/trade-api/v2 ws/trade-api/ws/v2 ws/trade-api/ws/v2 http/clob http/gamma http/data ws/ws/market ws/ws/user http/api/geoblock}" {
		t.Error(got)
	}
}

func TestBadSettings(t *testing.T) {
	secret := strings.Repeat("5e", 32)
	for _, c := range []struct {
		env        env
		text, want string
	}{
		{env{}, "{\n\"a\":1,\n}", "line 2: invalid character ','"},
		{env{}, "{\n\"tradingEnabled\":\"yes\"}", "line 2: tradingEnabled must be true or false"},
		{env{}, "{\n\"risk\":{\"maxOrderUsd\":\"lots\"}}", "line 2: risk.maxOrderUsd must be a number"},
		{env{}, `{"risk":{"maxOrderUsd":5},"risk":{}}`, "risk is given twice"},
		{env{}, `{"risk":{"maxOrderUsd":null}}`, `"maxOrderUsd" is null`},
		{env{}, strings.Repeat(" ", maxFile+1), "larger than 1 MiB"},
		{env{}, "[]", "must be a JSON object"},
		{env{}, `{"polymarketSignatureType":4}`, "polymarketSignatureType in"},
		{env{}, `{"endpoints":{"kalshiWs":"ws://example.invalid"}}`, "loopback only"},
		{env{}, `{"endpoints":{"kalshiWs":"https://example.invalid"}}`, "begins with wss://"},
		{env{"KALSHI_ENVIRONMENT": "live"}, "", "KALSHI_ENVIRONMENT"},
		{env{"SF_VENUE_URL": "http://127.0.0.1.example.invalid"}, "", "loopback only"},
		{env{"SF_VENUE_URL": "127.0.0.1:9"}, "", "not a URL"},
		{env{"SF_VENUE_URL": "https://me:" + secret + "@example.invalid"}, "", "user name"},
		{env{"POLYMARKET_PRIVATE_KEY_PATH": "0x" + secret}, "", "holds a private key"},
		{env{"KALSHI_PRIVATE_KEY_PATH": "-----BEGIN PRIVATE KEY-----" + secret}, "", "holds a private key"},
	} {
		_, err := c.env.load(t, c.text)
		if err == nil {
			t.Fatalf("%v was accepted", c)
		}
		if f := fault.From(err); f.Code != fault.NotSetUp || f.Hint == "" || !strings.Contains(f.Message, c.want) || strings.Contains(f.Message, secret) {
			t.Errorf("want %q, got %#v", c.want, f)
		}
	}
}

func TestUpdateChangesOnlyWhatItIsAskedTo(t *testing.T) {
	c, err := env{"KALSHI_API_KEY_ID": "env"}.load(t, `{"TradingEnabled":true,"mine":[12345678901234567890],"kalshiEnvironment":"demo",
		"risk":{"a":1,"b":2},"endpoints":{"future":"x"}}`)
	if err != nil {
		t.Fatal(err)
	}
	if c.Update(func(f *File) { f.KalshiEnvironment = "nowhere" }) == nil {
		t.Error("a change that cannot be loaded was saved")
	}
	err = c.Update(func(f *File) {
		f.TradingEnabled, f.KalshiEnvironment, f.Endpoints.KalshiWS = false, "", "ws://localhost"
		delete(f.Risk, "a")
	})
	if err != nil || c.TradingEnabled || c.KalshiEnvironment != Prod || c.KalshiKeyID != "env" {
		t.Fatalf("got %+v, %v", c, err)
	}
	text, _ := os.ReadFile(c.Path())
	if got := string(bytes.Join(bytes.Fields(text), nil)); got != `{"endpoints":{"future":"x","kalshiWs":"ws://localhost"},"mine":[12345678901234567890],"risk":{"b":2},"tradingEnabled":false}` {
		t.Error(got)
	}
	if info, err := os.Stat(c.Path()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestConcurrentUpdatesAreAllKept(t *testing.T) {
	home := env{"SF_HOME": filepath.Join(t.TempDir(), "new")}
	var updates sync.WaitGroup
	for i := range 8 {
		updates.Go(func() {
			c, err := Load(home.get)
			if err == nil {
				err = c.Update(func(f *File) { f.Risk[fmt.Sprint(i)] = json.Number("1") })
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	updates.Wait()
	if c, err := Load(home.get); err != nil || len(c.Risk) != 8 {
		t.Errorf("got %+v, %v", c, err)
	}
}
