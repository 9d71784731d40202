package signer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"
)

// SignatureType is the kind of wallet that holds a Polymarket account's funds.
type SignatureType uint8

// The kinds, by the venue's numbers.
const (
	PlainWallet   SignatureType = iota // the key's own address
	ProxyWallet                        // an old account with an e-mail login
	SafeWallet                         // an old account with a browser wallet
	DepositWallet                      // any account made since May 2026
)

func (t SignatureType) String() string {
	if t > DepositWallet {
		return "unknown wallet"
	}
	return [...]string{"plain wallet", "e-mail proxy wallet", "Safe wallet", "deposit wallet"}[t]
}

// Wallet is a Polymarket account: the key that signs, and the address that pays.
type Wallet struct {
	Key    *WalletKey
	Funder common.Address
	Type   SignatureType
}

const useFunder = "use the address that your Polymarket profile shows"

// NewWallet checks settings that the venue would only answer with "invalid
// signature". A plain wallet needs no funder. The errors do not quote funder,
// in case a key was pasted there.
func NewWallet(key *WalletKey, funder string, kind SignatureType) (Wallet, error) {
	if funder = strings.Trim(funder, " \t\r\n\"'\ufeff"); funder == "" && kind == PlainWallet {
		funder = key.address.Hex()
	}
	w := Wallet{Key: key, Funder: common.HexToAddress(funder), Type: kind}
	switch {
	case kind > DepositWallet:
		return Wallet{}, fmt.Errorf("signature type %d does not exist; use 3 for an account made since May 2026, 1 or 2 for an older one, or 0 for a plain wallet", kind)
	case !common.IsHexAddress(funder):
		return Wallet{}, errors.New("the wallet address is missing, or is not 0x and 40 hex digits; " + useFunder)
	case mistyped(funder, w.Funder):
		return Wallet{}, errors.New("the wallet address fails its checksum, so it has a typing error; " + useFunder)
	case kind == PlainWallet && w.Funder != key.address:
		return Wallet{}, fmt.Errorf("signature type 0 trades from the key's own address, %s, but the wallet address is %s; use type 3, or 1 or 2 for an account made before May 2026", key.address, w.Funder)
	case kind != PlainWallet && w.Funder == key.address:
		return Wallet{}, fmt.Errorf("a %s is never at the key's own address, %s; %s, or signature type 0", kind, key.address, useFunder)
	}
	return w, nil
}

// mistyped applies EIP-55: an address in mixed case carries a checksum.
func mistyped(text string, address common.Address) bool {
	digits := text[len(text)-2*common.AddressLength:]
	return digits != strings.ToLower(digits) && digits != strings.ToUpper(digits) && "0x"+digits != address.Hex()
}

// OrderSigner is what an order names as its signer. A deposit wallet vouches
// for the key's signature itself.
func (w Wallet) OrderSigner() common.Address {
	if w.Type == DepositWallet {
		return w.Funder
	}
	return w.Key.address
}
