package benchmark

import (
	"bytes"
	"context"
	"encoding/json"
	"math/big"
	"net/http"
	"os"
	"strconv"
	"time"
	"uuid"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/signer/core/apitypes"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

// requestSigner makes the request that a trigger calls for, as a venue's SDK would.
type requestSigner func(ctx context.Context, m *market.Market) (*http.Request, error)

func newRequestSigner(j *job) (requestSigner, error) {
	if j.Markets[0].Venue == kalshi.Venue {
		return newKalshiSigner(j)
	}
	return newPolymarketSigner(j)
}

func newRequest(ctx context.Context, method, url string, header http.Header, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err == nil {
		header.Set("Content-Type", "application/json")
		request.Header = header
	}
	return request, err
}

type kalshiOrder struct {
	Ticker      string `json:"ticker"`
	Side        string `json:"side"`
	Price       string `json:"price"`
	Count       string `json:"count"`
	ClientID    string `json:"client_order_id"`
	TimeInForce string `json:"time_in_force"`
	SelfTrade   string `json:"self_trade_prevention_type"`
}

func newKalshiSigner(j *job) (requestSigner, error) {
	pem, err := os.ReadFile(j.Env["KALSHI_PRIVATE_KEY_PATH"])
	if err != nil {
		return nil, err
	}
	key, err := signer.ParseKalshiKey(j.Env["KALSHI_API_KEY_ID"], pem)
	return func(ctx context.Context, m *market.Market) (*http.Request, error) {
		method, path := http.MethodPost, "/trade-api/v2/portfolio/events/orders"
		var body []byte
		if j.Cancels {
			method, path, body = http.MethodDelete, path+"/batched", []byte(`{"orders":[{"order_id":"`+m.ID+`"}]}`)
		} else {
			body, _ = json.Marshal(kalshiOrder{m.ID, "bid", "0.5000", "10.00", uuid.New().String(), "immediate_or_cancel", "taker_at_cross"}) // strings cannot fail
		}
		header, err := key.Headers(time.Now(), method, path)
		if err != nil {
			return nil, err
		}
		return newRequest(ctx, method, j.Env["SF_VENUE_URL"]+path, header, body)
	}, err
}

var orderTypes = apitypes.Types{
	"EIP712Domain": {
		{Name: "name", Type: "string"}, {Name: "version", Type: "string"}, {Name: "chainId", Type: "uint256"}, {Name: "verifyingContract", Type: "address"},
	},
	"Order": {
		{Name: "salt", Type: "uint256"}, {Name: "maker", Type: "address"}, {Name: "signer", Type: "address"}, {Name: "tokenId", Type: "uint256"},
		{Name: "makerAmount", Type: "uint256"}, {Name: "takerAmount", Type: "uint256"}, {Name: "side", Type: "uint8"},
		{Name: "signatureType", Type: "uint8"}, {Name: "timestamp", Type: "uint256"}, {Name: "metadata", Type: "bytes32"}, {Name: "builder", Type: "bytes32"},
	},
}

// newPolymarketSigner signs as a plain wallet, which is the cheapest kind.
func newPolymarketSigner(j *job) (requestSigner, error) {
	wallet, err := crypto.GenerateKey()
	if err != nil {
		return nil, err
	}
	address := crypto.PubkeyToAddress(wallet.PublicKey)
	maker, none, owner := address.Hex(), common.Hash{}.Hex(), uuid.New().String()
	secret := signer.NewSecret(owner)
	key, err := signer.NewAPIKey(address, signer.Credentials{Key: secret, Secret: secret, Passphrase: secret})
	domain := apitypes.TypedDataDomain{
		Name: "Polymarket CTF Exchange", Version: "2", ChainId: math.NewHexOrDecimal256(137), VerifyingContract: signer.CTFExchange.Address().Hex(),
	}
	return func(ctx context.Context, m *market.Market) (*http.Request, error) {
		now := time.Now()
		order := apitypes.TypedDataMessage{
			"salt": new(big.Int).SetUint64(signer.NewSalt()), "maker": maker, "signer": maker, "tokenId": m.Tokens[market.Yes],
			"makerAmount": "5000000", "takerAmount": "10000000", "side": "0", "signatureType": "0",
			"timestamp": strconv.FormatInt(now.UnixMilli(), 10), "metadata": none, "builder": none,
		}
		hash, _, err := apitypes.TypedDataAndHash(apitypes.TypedData{Types: orderTypes, PrimaryType: "Order", Domain: domain, Message: order})
		if err != nil {
			return nil, err
		}
		signature, err := crypto.Sign(hash, wallet)
		if err != nil {
			return nil, err
		}
		signature[crypto.RecoveryIDOffset] += 27
		order["side"], order["signature"] = "BUY", hexutil.Encode(signature)
		body, err := json.Marshal(struct {
			Order apitypes.TypedDataMessage `json:"order"`
			Owner string                    `json:"owner"`
			Type  string                    `json:"orderType"`
		}{order, owner, "FAK"})
		if err != nil {
			return nil, err
		}
		return newRequest(ctx, http.MethodPost, j.Env["SF_VENUE_URL"]+"/clob/order", key.L2Headers(now, http.MethodPost, "/order", body), body)
	}, err
}
