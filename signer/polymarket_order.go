package signer

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"
)

// Exchange is one of the contracts that settle Polymarket's orders. An order
// is signed for exactly one.
type Exchange uint8

// The contracts.
const (
	CTFExchange     Exchange = iota // conditional tokens
	NegRiskExchange                 // conditional tokens in a neg-risk event
	ExchangeV3                      // Protocol V2 positions, neg-risk or not
)

var exchanges = [...]struct{ name, version, address string }{
	CTFExchange:     {"CTF exchange", "2", "0xE111180000d2663C0091e4f400237545B87B996B"},
	NegRiskExchange: {"neg-risk exchange", "2", "0xe2222d279d744050d28e00520010520000310F59"},
	ExchangeV3:      {"Protocol V2 exchange", "3", "0xe3333700cA9d93003F00f0F71f8515005F6c00Aa"},
}

// ExchangeFor picks the contract that trades a token.
func ExchangeFor(protocolV2, negRisk bool) Exchange {
	switch {
	case protocolV2:
		return ExchangeV3
	case negRisk:
		return NegRiskExchange
	}
	return CTFExchange
}

func (e Exchange) String() string { return exchanges[e].name }

// Address is where the contract is, and so what a wallet must have approved.
func (e Exchange) Address() common.Address { return common.HexToAddress(exchanges[e].address) }

const orderType = "Order(uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,uint256 takerAmount," +
	"uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,bytes32 builder)"

// orderHashes is what is the same for every order.
type orderHashes struct {
	domains                                       [len(exchanges)]common.Hash
	order, wrapper, walletName, walletNameVersion common.Hash
}

var constantHashes = sync.OnceValue(func() *orderHashes {
	h := &orderHashes{
		order:      textWord(orderType),
		wrapper:    textWord("TypedDataSign(Order contents,string name,string version,uint256 chainId,address verifyingContract,bytes32 salt)" + orderType),
		walletName: textWord("DepositWallet"), walletNameVersion: textWord("1"),
	}
	for i, e := range exchanges {
		h.domains[i] = hashWords(textWord("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
			textWord("Polymarket CTF Exchange"), textWord(e.version), numberWord(polygon), addressWord(Exchange(i).Address()))
	}
	return h
})

// Order is the signed part of a Polymarket order, less what its Wallet adds.
// Its price is the ratio of its Amounts.
type Order struct {
	Exchange Exchange
	TokenID  string // in decimal
	Sell     bool
	Amounts
	Salt              uint64 // see NewSalt
	Time              time.Time
	Metadata, Builder common.Hash
}

// NewSalt returns a random salt below 2^53, since it travels as a JSON number.
func NewSalt() uint64 { return binary.BigEndian.Uint64(randomBytes(8)) >> (64 - 53) }

// SignOrder returns the order's hash, which is its id at the venue, and its
// signature.
func (w Wallet) SignOrder(o *Order) (id common.Hash, signature []byte, err error) {
	var token uint256.Int
	if token.SetFromDecimal(o.TokenID) != nil {
		return id, nil, fmt.Errorf("%.90q is not a token id", o.TokenID)
	}
	var side uint64
	if o.Sell {
		side = 1
	}
	h := constantHashes()
	domain := h.domains[o.Exchange]
	contents := hashWords(h.order, numberWord(o.Salt), addressWord(w.Funder), addressWord(w.OrderSigner()), token.Bytes32(),
		numberWord(o.Maker), numberWord(o.Taker), numberWord(side), numberWord(uint64(w.Type)),
		numberWord(uint64(o.Time.UnixMilli())), o.Metadata, o.Builder)
	id = typedDigest(domain, contents)
	if w.Type == DepositWallet {
		signature, err = w.signForDepositWallet(domain, contents)
	} else {
		signature, err = w.Key.sign(id)
	}
	return id, signature, err
}

// signForDepositWallet follows ERC-7739: the key signs the order wrapped in the
// wallet's own domain, and appends what the wallet needs to rebuild that.
func (w Wallet) signForDepositWallet(domain, contents common.Hash) ([]byte, error) {
	h := constantHashes()
	wrapped := hashWords(h.wrapper, contents, h.walletName, h.walletNameVersion, numberWord(polygon), addressWord(w.Funder), common.Hash{})
	signature, err := w.Key.sign(typedDigest(domain, wrapped))
	if err != nil {
		return nil, err
	}
	return slices.Concat(signature, domain[:], contents[:], []byte(orderType), []byte{0, byte(len(orderType))}), nil
}
