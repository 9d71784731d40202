package polymarket

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/signer/core/apitypes"
)

const (
	chainID = 137

	ctfExchange     = "0xE111180000d2663C0091e4f400237545B87B996B"
	negRiskExchange = "0xe2222d279d744050d28e00520010520000310F59"
	exchangeV3      = "0xe3333700cA9d93003F00f0F71f8515005F6c00Aa"

	plainWallet   = 0
	depositWallet = 3
)

func fields(declarations ...string) (typed []apitypes.Type) {
	for _, declaration := range declarations {
		kind, name, _ := strings.Cut(declaration, " ")
		typed = append(typed, apitypes.Type{Name: name, Type: kind})
	}
	return typed
}

var (
	authTypes = apitypes.Types{
		"EIP712Domain": fields("string name", "string version", "uint256 chainId"),
		"ClobAuth":     fields("address address", "string timestamp", "uint256 nonce", "string message"),
	}
	orderTypes = apitypes.Types{
		"EIP712Domain": fields("string name", "string version", "uint256 chainId", "address verifyingContract"),
		"Order": fields("uint256 salt", "address maker", "address signer", "uint256 tokenId", "uint256 makerAmount",
			"uint256 takerAmount", "uint8 side", "uint8 signatureType", "uint256 timestamp", "bytes32 metadata", "bytes32 builder"),
		"TypedDataSign": fields("Order contents", "string name", "string version", "uint256 chainId", "address verifyingContract", "bytes32 salt"),
	}
)

// signedBy reports whether signature is an address's signature of some typed data: 65 bytes, with
// v of 27 or 28 and a low s.
func signedBy(address common.Address, data apitypes.TypedData, signature []byte) bool {
	digest, _, err := apitypes.TypedDataAndHash(data)
	if err != nil || len(signature) != crypto.SignatureLength {
		return false
	}
	r, s, v := signature[:32], signature[32:64], signature[64]-27
	if !crypto.ValidateSignatureValues(v, new(big.Int).SetBytes(r), new(big.Int).SetBytes(s), true) {
		return false
	}
	public, err := crypto.SigToPub(digest, slices.Concat(r, s, []byte{v}))
	return err == nil && crypto.PubkeyToAddress(*public) == address
}

func attestation(address, timestamp, nonce string) apitypes.TypedData {
	return apitypes.TypedData{
		Types: authTypes, PrimaryType: "ClobAuth",
		Domain: apitypes.TypedDataDomain{Name: "ClobAuthDomain", Version: "1", ChainId: math.NewHexOrDecimal256(chainID)},
		Message: apitypes.TypedDataMessage{
			"address": address, "timestamp": timestamp, "nonce": nonce,
			"message": "This message attests that I control the given wallet",
		},
	}
}

// signedOrder is an order as it travels. Its expiration is not signed.
type signedOrder struct {
	Salt          uint64         `json:"salt"`
	Maker         common.Address `json:"maker"`
	Signer        common.Address `json:"signer"`
	Token         string         `json:"tokenId"`
	MakerAmount   int64          `json:"makerAmount,string"`
	TakerAmount   int64          `json:"takerAmount,string"`
	Side          string         `json:"side"`
	SignatureType uint8          `json:"signatureType"`
	Timestamp     string         `json:"timestamp"`
	Expiration    int64          `json:"expiration,string"`
	Metadata      common.Hash    `json:"metadata"`
	Builder       common.Hash    `json:"builder"`
	Signature     hexutil.Bytes  `json:"signature"`
}

func exchangeDomain(v2, negRisk bool) apitypes.TypedDataDomain {
	domain := apitypes.TypedDataDomain{
		Name: "Polymarket CTF Exchange", Version: "2", ChainId: math.NewHexOrDecimal256(chainID), VerifyingContract: ctfExchange,
	}
	if v2 {
		domain.Version, domain.VerifyingContract = "3", exchangeV3
	} else if negRisk {
		domain.VerifyingContract = negRiskExchange
	}
	return domain
}

func (o signedOrder) typed(domain apitypes.TypedDataDomain) apitypes.TypedData {
	return apitypes.TypedData{Types: orderTypes, PrimaryType: "Order", Domain: domain, Message: apitypes.TypedDataMessage{
		"salt": strconv.FormatUint(o.Salt, 10), "maker": o.Maker.Hex(), "signer": o.Signer.Hex(), "tokenId": o.Token,
		"makerAmount": big.NewInt(o.MakerAmount), "takerAmount": big.NewInt(o.TakerAmount),
		"side": big.NewInt(int64(slices.Index(actions, o.Side))), "signatureType": big.NewInt(int64(o.SignatureType)),
		"timestamp": o.Timestamp, "metadata": o.Metadata.Hex(), "builder": o.Builder.Hex(),
	}}
}

// verify returns the order's id, which is its hash, if key signed it for this exchange.
func (o signedOrder) verify(key common.Address, domain apitypes.TypedDataDomain) (id string, ok bool) {
	data := o.typed(domain)
	hash, preimage, err := apitypes.TypedDataAndHash(data)
	if err != nil {
		return "", false
	}
	if o.SignatureType != depositWallet {
		return hexutil.Encode(hash), signedBy(key, data, o.Signature)
	}
	// ERC-7739: the key signs the order wrapped for the wallet, and appends what unwraps it.
	orderType := data.EncodeType("Order")
	trailer := binary.BigEndian.AppendUint16(slices.Concat([]byte(preimage[2:]), orderType), uint16(len(orderType)))
	signature, wrapped := bytes.CutSuffix(o.Signature, trailer)
	data.PrimaryType, data.Message = "TypedDataSign", apitypes.TypedDataMessage{
		"contents": data.Message, "name": "DepositWallet", "version": "1", "chainId": big.NewInt(chainID),
		"verifyingContract": o.Signer.Hex(), "salt": common.Hash{}.Hex(),
	}
	return hexutil.Encode(hash), wrapped && signedBy(key, data, signature)
}
