package kalshi

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strconv"
	"time"

	"github.com/sf-engine/sf/internal/sim/wire"
)

const (
	keyHeader   = "KALSHI-ACCESS-KEY"
	clockWindow = 30 * time.Second
	maxSockets  = 200
)

func (v *Venue) authenticate(r *http.Request) *refusal {
	unauthorized := func(code string) *refusal { return refuse(http.StatusUnauthorized, code) }
	id, stamp, signature := r.Header.Get(keyHeader), r.Header.Get("KALSHI-ACCESS-TIMESTAMP"), r.Header.Get("KALSHI-ACCESS-SIGNATURE")
	millis, err := strconv.ParseInt(stamp, 10, 64)
	switch {
	case stamp == "":
		return unauthorized("timestamp_is_missing_from_headers")
	case signature == "":
		return unauthorized("signature_is_missing_from_headers")
	case err != nil:
		return unauthorized("header_timestamp_is_invalid")
	case v.Now().Sub(time.UnixMilli(millis)).Abs() > clockWindow:
		return unauthorized("header_timestamp_expired")
	case !isUUID(id):
		return unauthorized("authentication_error").because("INVALID_PARAMETER")
	case id != v.key.ID:
		return unauthorized("authentication_error").because("NOT_FOUND")
	case !v.key.verifies(stamp+r.Method+r.URL.EscapedPath(), signature):
		return unauthorized("authentication_error").because("INCORRECT_API_KEY_SIGNATURE")
	}
	return nil
}

func (k Key) verifies(message, encoded string) bool {
	signature, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return false
	}
	switch public := k.Public.(type) {
	case ed25519.PublicKey:
		return ed25519.Verify(public, []byte(message), signature)
	case *rsa.PublicKey:
		digest := sha256.Sum256([]byte(message))
		return rsa.VerifyPSS(public, crypto.SHA256, digest[:], signature, &rsa.PSSOptions{SaltLength: sha256.Size}) == nil
	}
	return false
}

// signed admits only requests that carry the account's signature.
func (v *Venue) signed(handle wire.Handler) wire.Handler {
	return func(r *wire.Request) wire.Reply {
		if err := v.authenticate(r.Request); err != nil {
			return err.reply()
		}
		return handle(r)
	}
}

// public serves anyone, but a request that names a key is checked and charged like any other read.
func (v *Venue) public(handle wire.Handler) wire.Handler {
	return func(r *wire.Request) wire.Reply {
		if r.Header.Get(keyHeader) == "" {
			return handle(r)
		}
		return v.read(defaultCost, handle)(r)
	}
}

func (v *Venue) admit(r *http.Request) *wire.Reply {
	err := v.authenticate(r)
	if err == nil && v.Sockets() >= maxSockets {
		err = errTooMany
	}
	if err == nil {
		return nil
	}
	return new(err.reply())
}
