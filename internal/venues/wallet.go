package venues

import (
	"encoding/json"
	"strings"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

// NeedsPassphrase reports whether the wallet key is an encrypted keystore for which
// no passphrase has been given.
func NeedsPassphrase(cfg *config.Config) bool {
	text, err := readKeyFile(cfg.PolymarketPrivateKeyPath)
	return err == nil && cfg.KeystorePassphrase.Reveal() == "" && json.Valid(text) && strings.Contains(string(text), "ciphertext")
}

// LoadWalletKey reads a Polymarket private key, plain or encrypted.
func LoadWalletKey(path string, passphrase signer.Secret) (*signer.WalletKey, error) {
	text, err := readKeyFile(path)
	if err != nil {
		return nil, fault.New(fault.NotSetUp, "cannot read the Polymarket private key: %w", err).WithHint(polymarketKeyHint)
	}
	defer clear(text)
	key, err := signer.ParseWalletKey(text, passphrase)
	if err != nil {
		return nil, fault.New(fault.NotSetUp, "cannot use the Polymarket key in %s: %w", path, err).
			WithHint("%s An encrypted key's passphrase is asked for, or read from %s.", polymarketKeyHint, config.PassphraseVariable)
	}
	return key, nil
}

// loadWallet takes a funder other than the key to be a deposit wallet, as every
// new account is, unless the signature type says otherwise.
func (v *Venues) loadWallet() (signer.Wallet, error) {
	key, err := LoadWalletKey(v.cfg.PolymarketPrivateKeyPath, v.cfg.KeystorePassphrase)
	if err != nil {
		return signer.Wallet{}, err
	}
	const depositWallet = 3
	funder, kind := v.cfg.PolymarketWalletAddress, 0
	if v.cfg.PolymarketSignatureType != nil {
		kind = *v.cfg.PolymarketSignatureType
	} else if funder != "" && !strings.EqualFold(funder, key.Address().Hex()) {
		kind = depositWallet
	}
	wallet, err := signer.NewWallet(key, funder, signer.SignatureType(kind))
	if err != nil {
		return wallet, fault.New(fault.NotSetUp, "cannot use the Polymarket wallet: %w", err).WithHint(polymarketKeyHint)
	}
	return wallet, nil
}

// funder is the address that holds the money: the key's own, unless one is set.
func (v *Venues) funder() string {
	if v.cfg.PolymarketWalletAddress != "" {
		return v.cfg.PolymarketWalletAddress
	}
	if wallet, err := v.wallet(); err == nil {
		return wallet.OrderSigner().Hex()
	}
	return v.cfg.PolymarketPrivateKeyPath
}

// CheckAccount returns why a venue's keys cannot be used, or nil. It uses no network.
func (v *Venues) CheckAccount(venue market.Venue) (err error) {
	switch {
	case v.AccountName(venue) == "":
		err = NoAccount(venue)
	case venue == kalshi.Venue:
		_, err = v.kalshiKey()
	default:
		_, err = v.wallet()
	}
	return err
}
