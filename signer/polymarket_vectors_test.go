package signer

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/market"
)

const (
	ownVectors    = "signer/testdata/polymarket-vectors.json"
	sharedVectors = "../shared/venues/polymarket/signing-vectors.json"
)

type vectorFile struct {
	Key struct {
		Private string `json:"private_key"`
	} `json:"test_key"`
	Credentials struct {
		Key                string `json:"api_key"`
		Secret, Passphrase string
	} `json:"test_credentials"`
	Orders []orderVector
	L1     []headerVector `json:"l1_headers"`
	L2     []headerVector `json:"l2_headers"`
}

type orderVector struct {
	ID    string
	Input struct {
		Kind, Side, Price, Size, Amount string
		Token                           string        `json:"token_id"`
		Tick                            string        `json:"tick_size"`
		NegRisk                         bool          `json:"neg_risk"`
		Version                         int           `json:"exchange_version"`
		Type                            SignatureType `json:"signature_type"`
		Salt                            uint64        `json:",string"`
		Timestamp                       int64         `json:",string"`
		Funder                          common.Address
		Metadata, Builder               common.Hash
	}
	Expected signedVector
}

type signedVector struct {
	Exchange  common.Address
	Maker     uint64      `json:"maker_amount,string"`
	Taker     uint64      `json:"taker_amount,string"`
	Hash      common.Hash `json:"order_hash"`
	Signature string
}

type headerVector struct {
	Input struct {
		Chain                      uint64 `json:"chain_id"`
		Nonce                      uint64 `json:",string"`
		Timestamp                  int64  `json:",string"`
		Method, Path, Body, Secret string
	}
	Expected struct{ Headers map[string]string }
}

// readVectors takes a relative path from this package or from the repository's root.
func readVectors(path string) (*vectorFile, error) {
	text, err := os.ReadFile(path)
	if err != nil && !filepath.IsAbs(path) {
		text, err = os.ReadFile(filepath.Join("..", path))
	}
	if err != nil {
		return nil, err
	}
	file := new(vectorFile)
	return file, json.Unmarshal(text, file)
}

func (f *vectorFile) key() *WalletKey {
	return must.Get(ParseWalletKey([]byte(f.Key.Private), Secret{}))
}

func TestOrderVectors(t *testing.T) {
	file, err := readVectors(cmp.Or(os.Getenv("SF_ORDER_VECTORS"), ownVectors))
	if err != nil {
		t.Fatal(err)
	}
	checkOrders(t, file)
}

func TestHeaderVectors(t *testing.T) { checkHeaders(t, must.Get(readVectors(ownVectors))) }

func TestSharedPolymarketVectors(t *testing.T) {
	file, err := readVectors(sharedVectors)
	if os.IsNotExist(err) {
		t.Skipf("%s is absent", sharedVectors)
	}
	checkOrders(t, must.Get(file, err))
	checkHeaders(t, file)
}

func checkOrders(t *testing.T, file *vectorFile) {
	if len(file.Orders) == 0 {
		t.Fatal("the file has no orders")
	}
	key := file.key()
	for _, v := range file.Orders {
		t.Run(v.ID, func(t *testing.T) {
			if got, err := v.sign(key); err != nil || got != v.Expected {
				t.Errorf("got  %+v, %v\nwant %+v", got, err, v.Expected)
			}
		})
	}
}

func (v *orderVector) sign(key *WalletKey) (signedVector, error) {
	in := v.Input
	order := Order{
		Exchange: ExchangeFor(in.Version == 3, in.NegRisk), TokenID: in.Token, Sell: in.Side == "SELL",
		Salt: in.Salt, Time: time.UnixMilli(in.Timestamp), Metadata: in.Metadata, Builder: in.Builder,
	}
	var err error
	price, tick := must.Get(market.ParseDollars(in.Price)), must.Get(market.ParseDollars(in.Tick))
	if in.Kind == "market" && !order.Sell {
		order.Amounts, err = BudgetAmounts(price, tick, must.Get(market.ParseCash(in.Amount)))
	} else {
		order.Amounts, err = ShareAmounts(order.Sell, price, tick, must.Get(market.ParseSize(cmp.Or(in.Size, in.Amount))))
	}
	if err != nil {
		return signedVector{}, err
	}
	id, signature, err := Wallet{Key: key, Funder: in.Funder, Type: in.Type}.SignOrder(&order)
	return signedVector{order.Exchange.Address(), order.Maker, order.Taker, id, hexutil.Encode(signature)}, err
}

func checkHeaders(t *testing.T, file *vectorFile) {
	if len(file.L1) == 0 || len(file.L2) == 0 {
		t.Fatal("the file has no headers")
	}
	check := func(v headerVector, headers http.Header) {
		if !maps.EqualFunc(headers, v.Expected.Headers, func(got []string, want string) bool { return got[0] == want }) {
			t.Errorf("got  %v\nwant %v", headers, v.Expected.Headers)
		}
	}
	key, c := file.key(), file.Credentials
	for _, v := range file.L1 {
		check(v, must.Get(key.l1Headers(v.Input.Chain, time.Unix(v.Input.Timestamp, 0), v.Input.Nonce)))
	}
	for _, v := range file.L2 {
		in := v.Input
		api := must.Get(NewAPIKey(key.Address(), Credentials{NewSecret(c.Key), NewSecret(cmp.Or(in.Secret, c.Secret)), NewSecret(c.Passphrase)}))
		check(v, api.L2Headers(time.Unix(in.Timestamp, 0), in.Method, in.Path, []byte(in.Body)))
	}
}
