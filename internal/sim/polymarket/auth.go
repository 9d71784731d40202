package polymarket

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"uuid"

	"github.com/ethereum/go-ethereum/common"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const (
	// clockWindow is how far a request's timestamp may be off. The venue does not publish its own.
	clockWindow = 20 * time.Second
	maxKeys     = 1000

	heartbeatSilence = 10 * time.Second
	heartbeatSweep   = 5 * time.Second
)

type credentials struct {
	Key        string `json:"apiKey"`
	Secret     string `json:"secret"`
	Passphrase string `json:"passphrase"`
}

type apiKey struct {
	credentials
	nonce       string
	secret      []byte
	heartbeatID string
	deadMan     *exchange.Timer
}

func (v *Venue) findKey(match func(*apiKey) bool) *apiKey {
	if at := slices.IndexFunc(v.keys, match); at >= 0 {
		return v.keys[at]
	}
	return nil
}

// fromSigner checks the headers that both levels of authentication share.
func (v *Venue) fromSigner(r *wire.Request) bool {
	seconds, err := strconv.ParseInt(r.Header.Get("POLY_TIMESTAMP"), 10, 64)
	return err == nil && v.Now().Sub(time.Unix(seconds, 0)).Abs() <= clockWindow &&
		strings.EqualFold(r.Header.Get("POLY_ADDRESS"), v.wallet.Signer.Hex())
}

// attested checks a wallet signature, and returns its nonce and the key that was made with it, if any.
func (v *Venue) attested(r *wire.Request) (nonce string, key *apiKey, err *refusal) {
	nonce = cmp.Or(r.Header.Get("POLY_NONCE"), "0")
	data := attestation(v.wallet.Signer.Hex(), r.Header.Get("POLY_TIMESTAMP"), nonce)
	if !v.fromSigner(r) || !signedBy(v.wallet.Signer, data, common.FromHex(r.Header.Get("POLY_SIGNATURE"))) {
		err = &refusal{status: http.StatusUnauthorized, Text: "Invalid L1 Request headers"}
	}
	return nonce, v.findKey(func(k *apiKey) bool { return k.nonce == nonce }), err
}

func (v *Venue) createKey(r *wire.Request) wire.Reply {
	nonce, key, err := v.attested(r)
	if err != nil || key != nil || len(v.keys) >= maxKeys {
		return cmp.Or(err, invalid("Could not create api key")).reply()
	}
	key = &apiKey{nonce: nonce, secret: common.FromHex(randomHash())}
	key.credentials = credentials{uuid.New().String(), base64.URLEncoding.EncodeToString(key.secret), randomHash()[2:]}
	v.keys = append(v.keys, key)
	return wire.OK(key.credentials)
}

func (v *Venue) deriveKey(r *wire.Request) wire.Reply {
	_, key, err := v.attested(r)
	if err != nil || key == nil {
		return cmp.Or(err, invalid("Could not derive api key!")).reply()
	}
	return wire.OK(key.credentials)
}

// private admits requests that an API key has signed. The signed path is the venue's own, without
// the simulator's /clob.
func (v *Venue) private(handle func(*wire.Request, *apiKey) wire.Reply) wire.Handler {
	return func(r *wire.Request) wire.Reply {
		key := v.findKey(func(k *apiKey) bool {
			return k.Key == r.Header.Get("POLY_API_KEY") && k.Passphrase == r.Header.Get("POLY_PASSPHRASE")
		})
		message := r.Header.Get("POLY_TIMESTAMP") + r.Method + strings.TrimPrefix(r.URL.Path, "/clob") + string(r.Payload)
		if key == nil || !v.fromSigner(r) || key.sign(message) != r.Header.Get("POLY_SIGNATURE") {
			return refuse(http.StatusUnauthorized, "Unauthorized/Invalid api key")
		}
		return handle(r, key)
	}
}

func (k *apiKey) sign(message string) string {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte(message))
	return base64.URLEncoding.EncodeToString(mac.Sum(nil))
}

type heartbeatJSON struct {
	Error string `json:"error_msg,omitempty"`
	ID    string `json:"heartbeat_id"`
}

// heartbeat arms the dead-man switch: the first sweep after a long silence cancels the key's orders.
func (v *Venue) heartbeat(r *wire.Request, key *apiKey) wire.Reply {
	var beat heartbeatJSON
	if json.Unmarshal(r.Payload, &beat) != nil || beat.ID != key.heartbeatID {
		return wire.Reply{Status: http.StatusBadRequest, Body: heartbeatJSON{"Invalid Heartbeat ID", key.heartbeatID}}
	}
	now := v.World.Now()
	sweep := now.Add(heartbeatSilence + heartbeatSweep).Truncate(heartbeatSweep)
	v.World.Cancel(key.deadMan)
	key.heartbeatID = uuid.New().String()
	key.deadMan = v.World.After(sweep.Sub(now), func() {
		for _, o := range wire.Filter(v.orders.Open, func(o *order) bool { return o.key == key && o.hold == nil }) {
			v.cancel(o)
		}
	})
	return wire.OK(heartbeatJSON{ID: key.heartbeatID})
}
