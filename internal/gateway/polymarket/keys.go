package polymarket

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/signer"
)

const timePath = "/time"

// role says which of the two API keys is meant.
type role uint8

const (
	ordinary role = iota
	quoting
	roles
)

// nonces name the keys. The quoting one must never change, or quotes left by an
// earlier version would be out of reach.
var nonces = [roles]uint64{ordinary: 0, quoting: 0x7366} // "sf"

func roleOf(guarded bool) role {
	if guarded {
		return quoting
	}
	return ordinary
}

func (r role) other() role { return r ^ 1 }

// keyring is both API keys. They live in memory only.
type keyring [roles]*apiKey

// apiKey is one key, with the requests that it signs.
type apiKey struct {
	*signer.APIKey
	rest                                       *feeds.REST
	placeOne, placeMany, cancelOne, cancelMany route
}

func (k *apiKey) is(owner string) bool { return owner == k.Key.Reveal() }

// signIn returns the keys, obtaining them if this is the first need.
func (g *Gateway) signIn(ctx context.Context) (*keyring, error) { return g.replaceKeys(ctx, nil) }

// replaceKeys measures the clock and obtains the keys anew, unless someone else
// has already replaced stale. The old ones serve until then.
func (g *Gateway) replaceKeys(ctx context.Context, stale *keyring) (*keyring, error) {
	if keys := g.keys.Load(); keys != stale {
		return keys, nil
	}
	g.signingIn.Lock()
	defer g.signingIn.Unlock()
	if keys := g.keys.Load(); keys != stale {
		return keys, nil
	}
	if err := g.clock.Measure(ctx, g.url(timePath)); err != nil {
		return nil, fmt.Errorf("%s is %w: %w", g.root.Host, feeds.ErrUnreachable, err)
	}
	var keys keyring
	for r, nonce := range nonces {
		issued, err := g.obtainKey(ctx, nonce)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errNoAPIKey, err)
		}
		keys[r] = g.equip(issued)
	}
	g.keys.Store(&keys)
	return &keys, nil
}

var errNoAPIKey = errors.New("no API key was issued")

// obtainKey recovers the key for a nonce, or creates it the first time.
func (g *Gateway) obtainKey(ctx context.Context, nonce uint64) (*signer.APIKey, error) {
	type issued struct {
		Key        string `json:"apiKey"`
		Secret     string `json:"secret"`
		Passphrase string `json:"passphrase"`
	}
	wallet := g.cfg.Wallet.Key
	client := feeds.NewREST(g.cfg.CLOB, func(string, string, []byte) (http.Header, error) { return wallet.L1Headers(g.clock.Now(), nonce) })
	reply, err := feeds.Get[issued](ctx, client, "/auth/derive-api-key", nil)
	if status := statusOf(err); status == http.StatusBadRequest || status == http.StatusNotFound {
		reply, err = feeds.Post[issued](ctx, client, "/auth/api-key", struct{}{})
	}
	if err != nil {
		return nil, err
	}
	return signer.NewAPIKey(wallet.Address(), signer.Credentials{
		Key: signer.NewSecret(reply.Key), Secret: signer.NewSecret(reply.Secret), Passphrase: signer.NewSecret(reply.Passphrase),
	})
}

func (g *Gateway) equip(key *signer.APIKey) *apiKey {
	newRoute := func(method, path string) route {
		header := key.L2Headers(g.clock.Now(), method, path, nil)
		delete(header, signer.TimestampHeader)
		delete(header, signer.SignatureHeader)
		return route{key: key, clock: &g.clock, method: method, path: path, head: wire.Head(method, g.url(path), header)}
	}
	return &apiKey{
		APIKey: key,
		rest: feeds.NewREST(g.cfg.CLOB, func(method, path string, body []byte) (http.Header, error) {
			return key.L2Headers(g.clock.Now(), method, strings.TrimPrefix(path, g.root.EscapedPath()), body), nil
		}),
		placeOne: newRoute(http.MethodPost, orderPath), placeMany: newRoute(http.MethodPost, ordersPath),
		cancelOne: newRoute(http.MethodDelete, orderPath), cancelMany: newRoute(http.MethodDelete, ordersPath),
	}
}

// route is a private request, serialised but for its time, signature and body.
type route struct {
	key          *signer.APIKey
	clock        *wire.Clock
	method, path string
	head         []byte
}

// stamp appends the whole request, signed as of now, without allocating.
func (r *route) stamp(buf, body []byte) []byte {
	now := r.clock.Now()
	buf = append(append(buf, r.head...), signer.TimestampHeader+": "...)
	buf = append(strconv.AppendInt(buf, now.Unix(), 10), "\r\n"+signer.SignatureHeader+": "...)
	buf = append(r.key.AppendSignature(buf, now, r.method, r.path, body), "\r\n"...)
	return wire.AppendRequest(buf, nil, body)
}
