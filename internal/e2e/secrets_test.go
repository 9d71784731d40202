package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/sim"
)

// planted is the secrets that must show nowhere, in each spelling that a leak might have.
type planted struct {
	mu    sync.Mutex
	names map[string]string // by spelling
}

func (p *planted) add(name string, secret []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, spelling := range []string{
		string(secret), hex.EncodeToString(secret), strings.ToUpper(hex.EncodeToString(secret)),
		base64.RawStdEncoding.EncodeToString(secret), base64.RawURLEncoding.EncodeToString(secret),
	} {
		p.names[spelling] = name
	}
}

// noteCredentials learns the API secrets and passphrases as the venue hands them out.
func (p *planted) noteCredentials(_ string, body []byte) []byte {
	var issued struct{ Secret, Passphrase string }
	if json.Unmarshal(body, &issued) == nil && issued.Secret != "" {
		secret, _ := base64.URLEncoding.DecodeString(issued.Secret) // the simulator's is valid
		p.add("an API secret", secret)
		p.add("an API passphrase", []byte(issued.Passphrase))
	}
	return body
}

func (p *planted) search(t *testing.T, where, text string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	for spelling, name := range p.names {
		if strings.Contains(text, spelling) {
			t.Errorf("%s shows in %s", name, where)
		}
	}
}

// plantKeys notes both private keys, and puts the wallet's behind a passphrase.
func (r *rig) plantKeys(p *planted) {
	const passphrase, cheapScrypt, seedLength = "a passphrase that was planted", 16, 32
	block, _ := pem.Decode(r.read(r.variable("KALSHI_PRIVATE_KEY_PATH")))
	p.add("the Kalshi key", block.Bytes)
	p.add("the Kalshi key", block.Bytes[len(block.Bytes)-seedLength:])
	key, err := crypto.HexToECDSA(strings.TrimSpace(string(r.read(r.variable("POLYMARKET_PRIVATE_KEY_PATH"))))[len("0x"):])
	r.check(err)
	p.add("the wallet key", crypto.FromECDSA(key))
	p.add("the keystore passphrase", []byte(passphrase))
	locked, err := keystore.EncryptKey(&keystore.Key{Address: crypto.PubkeyToAddress(key.PublicKey), PrivateKey: key}, passphrase, cheapScrypt, 1)
	r.check(err)
	r.env = append(r.env, "POLYMARKET_PRIVATE_KEY_PATH="+r.write("keystore.json", string(locked)), config.PassphraseVariable+"="+passphrase)
}

// record saves some markets' frames in the home, until it has a snapshot of each.
func (r *rig) record(markets ...string) string {
	r.t.Helper()
	path := filepath.Join(r.home(), "capture.ndjson")
	recorder := r.command(r.t.Context(), append([]string{"record", "--out", path}, markets...)...)
	r.check(recorder.Start())
	await(r, "a snapshot of each market", func() int { return strings.Count(r.try("replay", path, "--json").output, `"state":"live"`) }, equals(len(markets)))
	r.check(recorder.Process.Signal(os.Interrupt))
	r.check(recorder.Wait())
	return path
}

func TestSecretsShowNowhere(t *testing.T) {
	slow(t)
	p := &planted{names: map[string]string{}}
	r := newRigOn(t, sim.Kalshi, sim.Options{})
	plainKey := strings.TrimSpace(string(r.read(r.variable("POLYMARKET_PRIVATE_KEY_PATH"))))
	r.plantKeys(p)
	r.behind(front{rewrite: p.noteCredentials})
	b := r.busy(1, quotedMarket)
	b.startBoth()
	r.record(r.market.Name, r.markets(sim.Polymarket)[0].Name)
	for _, f := range allFaults {
		p.search(t, "a trade", b.trade().output)
		r.check(r.sim.Fault(f))
	}
	trace := filepath.Join(r.home(), "trace.ndjson")
	for _, line := range []string{
		"setup --check", "doctor --deep", "status", "balance", "orders --all", "fills", "quote list", "intent list --all", "quoteengine status", "halt",
		"setup --polymarket-key " + plainKey, "trace receipt " + trace,
	} {
		for _, format := range []string{"--json=false", "--json"} {
			p.search(t, "sf "+line, r.try(append(strings.Fields(line), format, "--record-trace", trace)...).output)
		}
	}
	r.kill() // so that the write-ahead log is searched too
	r.eachInHome(func(path string, mode fs.FileMode) {
		if mode.IsRegular() {
			p.search(t, path, string(r.read(path)))
		}
	})
	r.env = append(r.env, config.PassphraseVariable+"="+r.variable(config.PassphraseVariable)+" and mistyped")
	p.search(t, "the refusal of a passphrase", r.try("balance").output)
	for _, name := range p.names {
		if name == "an API secret" {
			return
		}
	}
	t.Error("no API secret was seen, so none was searched for")
}

func TestCredentialsNeverFollowARedirect(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		t.Errorf("%s %s was followed", request.Method, request.URL.Path)
	}))
	t.Cleanup(elsewhere.Close)
	for _, route := range []string{"GET /trade-api/v2/portfolio", "POST /trade-api/v2/portfolio", "GET /trade-api/ws", " /clob/auth", "GET /clob/data", "POST /clob/order", "GET /ws/user"} {
		parallel(t, route, false, func(t *testing.T) {
			venue := sim.Polymarket
			if strings.Contains(route, "trade-api") {
				venue = sim.Kalshi
			}
			r := newRig(t, venue)
			var redirected atomic.Int64
			r.behind(front{intercept: func(w http.ResponseWriter, request *http.Request) bool {
				if !strings.Contains(request.Method+" "+request.URL.Path, route) {
					return false
				}
				http.Redirect(w, request, elsewhere.URL+request.URL.Path, http.StatusTemporaryRedirect)
				redirected.Add(1)
				return true
			}})
			r.sf("quote", "create", r.market.Name)
			daemon := r.command(t.Context(), "quoteengine", "start")
			r.check(daemon.Start())
			await(r, "a redirect, and a second try", redirected.Load, func(n int64) bool { return n > 1 })
			r.check(daemon.Process.Signal(os.Kill))
			_ = daemon.Wait() // it was killed
		})
	}
}
