package signer

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const kalshiRSABits = 2048

var kalshiKeyID = regexp.MustCompile(`^[\w-]{1,48}$`)

// Kalshi signs requests with one API key. It is safe for concurrent use, and
// printing it shows nothing of the private key.
type Kalshi struct {
	keyID string
	sign  func(message []byte) ([]byte, error)
}

// ParseKalshiKey reads an RSA or Ed25519 private key in PEM, however it was
// saved or pasted. Its errors give the remedy and quote neither argument,
// since the two are easily swapped.
func ParseKalshiKey(keyID string, pemText []byte) (*Kalshi, error) {
	keyID = strings.Trim(keyID, " \t\r\n\"'\ufeff")
	if !kalshiKeyID.MatchString(keyID) {
		return nil, errors.New("the key id is missing or malformed; use the UUID that Kalshi shows beside the API key")
	}
	key, err := parsePrivateKey(pemText)
	if err != nil {
		return nil, err
	}
	var scheme crypto.SignerOpts
	switch key := key.(type) {
	case ed25519.PrivateKey:
		scheme = crypto.Hash(0)
	case *rsa.PrivateKey:
		if key.N.BitLen() < kalshiRSABits {
			return nil, fmt.Errorf("this RSA key has %d bits and Kalshi's have %d; %s", key.N.BitLen(), kalshiRSABits, useIssuedKey)
		}
		// Kalshi refuses Go's default salt, which is the longest that fits.
		scheme = &rsa.PSSOptions{SaltLength: rsa.PSSSaltLengthEqualsHash, Hash: crypto.SHA256}
	default:
		return nil, errKeyType
	}
	sign := func(message []byte) ([]byte, error) { return crypto.SignMessage(key, rand.Reader, message, scheme) }
	return &Kalshi{keyID: keyID, sign: sign}, nil
}

// Headers authenticates one request, or a WebSocket handshake, made within 30
// seconds of at. The path starts at the host ("/trade-api/v2/..."); a query,
// like the body, is not signed.
func (k *Kalshi) Headers(at time.Time, method, path string) (http.Header, error) {
	timestamp := strconv.FormatInt(at.UnixMilli(), 10)
	path, _, _ = strings.Cut(path, "?")
	signature, err := k.sign([]byte(timestamp + strings.ToUpper(method) + path))
	if err != nil {
		return nil, fmt.Errorf("signing a Kalshi request: %w", err)
	}
	headers := make(http.Header, 3)
	headers.Set("KALSHI-ACCESS-KEY", k.keyID)
	headers.Set("KALSHI-ACCESS-TIMESTAMP", timestamp)
	headers.Set("KALSHI-ACCESS-SIGNATURE", base64.StdEncoding.EncodeToString(signature))
	return headers, nil
}
