package signer

import (
	"crypto/ecdsa"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const useWalletKey = "export the account's private key from your wallet, or from Polymarket's settings: it is 64 hex digits"

var (
	errNoWalletKey = errors.New("this is not a wallet key; " + useWalletKey)
	errMnemonic    = errors.New("this looks like a recovery phrase, which unlocks every account of a wallet and which sf does not take; " + useWalletKey)
	errAddress     = errors.New("this is an address, not its key; " + useWalletKey)
	errPEM         = errors.New("this is a PEM file, such as Kalshi's key; " + useWalletKey)
	errKeyLength   = errors.New("the wallet key is damaged or cut short; copy it again, all 64 hex digits")
)

var (
	hexDigits = regexp.MustCompile(`^(?:0[xX])?([[:xdigit:]]+)$`)
	mnemonic  = regexp.MustCompile(`^(?:[\d.\s]*\pL+[\s,]+){11,}`)
)

// WalletKey is the private key of a Polygon account. It is safe for concurrent
// use, and printing it shows nothing of the key.
type WalletKey struct {
	address common.Address
	private func() *ecdsa.PrivateKey // reflection cannot see into a closure
}

// ParseWalletKey reads a key in hex, however it was saved or pasted, or an
// encrypted keystore, for which alone the passphrase is needed. Its errors give
// the remedy and quote nothing.
func ParseWalletKey(file []byte, passphrase Secret) (*WalletKey, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(file))
	if err != nil {
		return nil, errNoWalletKey
	}
	text = strings.Trim(text, " \t\r\n\"'")
	digits := hexDigits.FindStringSubmatch(pastedFiller.ReplaceAllString(text, ""))
	switch {
	case strings.HasPrefix(text, "{"):
		return openKeystore(text, passphrase)
	case strings.Contains(text, "-----BEGIN"):
		return nil, errPEM
	case mnemonic.MatchString(text):
		return nil, errMnemonic
	case digits == nil:
		return nil, errNoWalletKey
	case len(digits[1]) == 2*common.AddressLength:
		return nil, errAddress
	}
	scalar, err := hex.DecodeString(digits[1])
	if err != nil {
		return nil, errKeyLength
	}
	return newWalletKey(scalar)
}

func newWalletKey(scalar []byte) (*WalletKey, error) {
	defer clear(scalar)
	private, err := crypto.ToECDSA(scalar)
	if err != nil {
		return nil, errKeyLength
	}
	return &WalletKey{crypto.PubkeyToAddress(private.PublicKey), func() *ecdsa.PrivateKey { return private }}, nil
}

// Address is the key's own address, which is not always the one with the funds.
func (k *WalletKey) Address() common.Address { return k.address }

// sign returns r, s and v, with v as contracts expect it: 27 or 28.
func (k *WalletKey) sign(digest common.Hash) ([]byte, error) {
	signature, err := crypto.Sign(digest[:], k.private())
	if err != nil {
		return nil, fmt.Errorf("signing with the wallet key: %w", err)
	}
	signature[crypto.RecoveryIDOffset] += 27
	return signature, nil
}
