package signer

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// The headers of a Polymarket request that change with time.
const (
	TimestampHeader = "POLY_TIMESTAMP"
	SignatureHeader = "POLY_SIGNATURE"

	addressHeader = "POLY_ADDRESS"
)

// L1Headers proves control of the key, to create or derive the API key that
// belongs to nonce.
func (k *WalletKey) L1Headers(at time.Time, nonce uint64) (http.Header, error) {
	return k.l1Headers(polygon, at, nonce)
}

func (k *WalletKey) l1Headers(chain uint64, at time.Time, nonce uint64) (http.Header, error) {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	signature, err := k.sign(typedDigest(
		hashWords(textWord("EIP712Domain(string name,string version,uint256 chainId)"),
			textWord("ClobAuthDomain"), textWord("1"), numberWord(chain)),
		hashWords(textWord("ClobAuth(address address,string timestamp,uint256 nonce,string message)"),
			addressWord(k.address), textWord(timestamp), numberWord(nonce), textWord("This message attests that I control the given wallet")),
	))
	if err != nil {
		return nil, err
	}
	// The names keep the venue's spelling, which Header.Set would change.
	return http.Header{
		addressHeader: {k.address.Hex()}, SignatureHeader: {hexutil.Encode(signature)},
		TimestampHeader: {timestamp}, "POLY_NONCE": {strconv.FormatUint(nonce, 10)},
	}, nil
}

// Credentials is a Polymarket API key, as the venue issues it.
type Credentials struct{ Key, Secret, Passphrase Secret }

// APIKey signs Polymarket's private requests. It is safe for concurrent use,
// and printing it shows no credential.
type APIKey struct {
	Credentials
	address common.Address
	sign    func(dst []byte, seconds int64, method, path string, body []byte) []byte
}

var headerValue = regexp.MustCompile(`^[[:graph:]]{1,200}$`)

// NewAPIKey readies the credentials that were issued to a wallet key's address.
func NewAPIKey(address common.Address, c Credentials) (*APIKey, error) {
	// The secret comes in either alphabet, padded or not.
	secret, err := base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(c.Secret.Reveal()))
	if err != nil || len(secret) == 0 || !headerValue.MatchString(c.Key.Reveal()) || !headerValue.MatchString(c.Passphrase.Reveal()) {
		return nil, errors.New("the API credentials are incomplete or malformed")
	}
	var (
		mu      sync.Mutex
		mac     = hmac.New(sha256.New, secret)
		scratch []byte
	)
	sign := func(dst []byte, seconds int64, method, path string, body []byte) []byte {
		mu.Lock()
		defer mu.Unlock()
		mac.Reset()
		scratch = append(append(strconv.AppendInt(scratch[:0], seconds, 10), method...), path...)
		mac.Write(scratch)
		mac.Write(body)
		scratch = mac.Sum(scratch[:0])
		return base64.URLEncoding.AppendEncode(dst, scratch)
	}
	return &APIKey{Credentials: c, address: address, sign: sign}, nil
}

// L2Headers authenticates one request. The path starts at the CLOB's root and
// has no query; body is the exact bytes that are sent.
func (k *APIKey) L2Headers(at time.Time, method, path string, body []byte) http.Header {
	return http.Header{
		addressHeader: {k.address.Hex()}, SignatureHeader: {string(k.AppendSignature(nil, at, method, path, body))},
		TimestampHeader: {strconv.FormatInt(at.Unix(), 10)}, "POLY_API_KEY": {k.Key.Reveal()}, "POLY_PASSPHRASE": {k.Passphrase.Reveal()},
	}
}

// AppendSignature appends the 44 bytes of SignatureHeader. It does not
// allocate, so a request that was serialised ahead can be stamped as it leaves.
func (k *APIKey) AppendSignature(dst []byte, at time.Time, method, path string, body []byte) []byte {
	return k.sign(dst, at.Unix(), method, path, body)
}
