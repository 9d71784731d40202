package polymarket

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/ethereum/go-ethereum/common"
)

func TestOfficialClientsOrdersVerify(t *testing.T) {
	text, err := os.ReadFile("../../../../shared/venues/polymarket/signing-vectors.json")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the shared signing vectors are absent")
	}
	var vectors struct {
		Key    struct{ Address common.Address } `json:"test_key"`
		Orders []struct {
			ID    string
			Input struct {
				NegRisk bool `json:"neg_risk"`
			}
			Expected struct {
				Body string
				Hash string `json:"order_hash"`
			}
		}
	}
	if err := json.Unmarshal(text, &vectors); err != nil || len(vectors.Orders) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	for _, vector := range vectors.Orders {
		var req orderRequest
		if err := json.Unmarshal([]byte(vector.Expected.Body), &req); err != nil || !req.wellFormed() {
			t.Fatalf("%s is not well formed: %v", vector.ID, err)
		}
		domain := exchangeDomain(isPositionID(req.Order.Token), vector.Input.NegRisk)
		if id, ok := req.Order.verify(vectors.Key.Address, domain); !ok || id != vector.Expected.Hash {
			t.Errorf("%s: got %s, %v", vector.ID, id, ok)
		}
		req.Order.MakerAmount++
		if _, ok := req.Order.verify(vectors.Key.Address, domain); ok {
			t.Errorf("%s verifies with another amount", vector.ID)
		}
	}
}
