package polymarket

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// catalogServing answers by path and query, or else by path.
func catalogServing(t *testing.T, replies map[string]string) *Catalog {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		reply := cmp.Or(replies[r.RequestURI], replies[r.URL.Path])
		if reply == "" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, reply)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return NewCatalog(server.URL, server.URL)
}

func catalogTerms(gamma, clob string) (*market.Market, error) {
	listed, trading := restMarket{TokenIDs: `["11","12"]`}, restTrading{}
	if err := errors.Join(json.Unmarshal([]byte(gamma), &listed), json.Unmarshal([]byte(clob), &trading)); err != nil {
		return nil, err
	}
	return listed.terms(&trading)
}

func TestCatalogTerms(t *testing.T) {
	const schedule = `"feeSchedule":{"rate":0.05,"exponent":1,"takerOnly":true}`
	for _, c := range []struct{ gamma, clob, want string }{
		{`{}`, `{}`, `"grid":null,"fees":{"known":false`},
		{`{"feesEnabled":true}`, `{"tbf":1000}`, `"known":false`},
		{`{"feesEnabled":false,` + schedule + `}`, `{}`, `"known":true,"takerRate":0,`},
		{`{` + schedule + `}`, `{}`, `"takerRate":0.05,"makerRate":0,"exponent":1,"feeUnit":0.00001`},
		{`{` + schedule + `}`, `{"fd":{"r":0.25,"e":2}}`, `"takerRate":0.25,"makerRate":0.25,"exponent":2`},
		{`{}`, `{"fd":{"r":0.07,"e":1.5}}`, `"known":false`},
		{`{"orderPriceMinTickSize":0.01}`, `{"mts":0.0025}`, `"step":0.25`},
		{`{"orderMinSize":5}`, `{"itode":true}`, `"minSize":5,"sizeStep":0.01,"minTakerCost":1,"takerDelayNs":150000000`},
		{`{"secondsDelay":3}`, `{}`, `"takerDelayNs":3000000000`},
		{`{"gameStartTime":"2030-07-04 16:00:00+00"}`, `{}`, `"gameStart":"2030-07-04T16:00:00Z"`},
		{`{"version":"v2","positionIds":["21","22"]}`, `{}`, `"tokens":["21","22"]`},
		{`{"version":"v1","positionIds":["21","22"]}`, `{"nr":true}`, `"tokens":["11","12"],"negRisk":true`},
		{`{"acceptingOrders":true}`, `{"ao":false}`, `"status":"paused"`},
		{`{"closed":true,"outcomePrices":"[\"1\",\"0\"]"}`, `{"ao":true}`, `"status":"closed","settlement":null`},
		{`{"umaResolutionStatus":"resolved","outcomePrices":"[\"0.999\",\"0.001\"]"}`, `{}`, `"status":"closed"`},
		{`{"resolutionStatus":"resolved","outcomePrices":"[\"0.5\",\"0.5\"]"}`, `{}`, `"status":"settled","settlement":50`},
		{`{"version":"v3"}`, `{}`, `does not know`},
		{`{"clobTokenIds":""}`, `{}`, `no tokens`},
		{`{"clobTokenIds":"[\"1\",\"2\",\"3\"]"}`, `{}`, `two outcomes`},
		{`{}`, `{"mts":0}`, `not a tick size`},
		{`{"gameStartTime":"soon"}`, `{}`, `not a time`},
	} {
		m, err := catalogTerms(c.gamma, c.clob)
		got, _ := json.Marshal(m)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), c.want) {
			t.Errorf("%s with %s: %s lacks %s", c.gamma, c.clob, got, c.want)
		}
	}
}

func TestCatalogFindsAClosedV2MarketByEitherSpelling(t *testing.T) {
	bare := "0x01" + strings.Repeat("ab", 30)
	c := catalogServing(t, map[string]string{
		"/markets/keyset": `{"markets":[{"conditionId":"0xanother"}]}`,
		"/markets/keyset?closed=true&condition_ids=" + bare + "&condition_ids=" + bare + "00&version=v2": `{"markets":[
			{"conditionId":"` + bare + `00","version":"v2","positionIds":["21","22"],"closed":true}]}`,
	})
	m, _, err := c.Resolve(t.Context(), strings.ToUpper(bare))
	if err != nil || m.ID != bare+"00" || m.Status != market.Closed {
		t.Fatalf("got %v, %v", m, err)
	}
	if _, ok := Matches(m, bare); !ok {
		t.Error("the bare id does not match")
	}
	if books, err := c.Books(t.Context(), []*market.Market{m}); fmt.Sprint(books, err) != "[[[] []]] <nil>" {
		t.Errorf("got %v, %v", books, err)
	}
}

func TestCatalogSlugOfBothAMarketAndAnEvent(t *testing.T) {
	const winner = `{"slug":"game","conditionId":"0x1","clobTokenIds":"[\"11\",\"12\"]"}`
	c := catalogServing(t, map[string]string{
		"/markets/slug/game": winner,
		"/events/slug/game":  `{"markets":[` + winner + `,{"slug":"game-total","conditionId":"0x2"}]}`,
		"/events/slug/lone":  `{"markets":[` + winner + `]}`,
	})
	for _, text := range []string{"Game", "lone", "https://polymarket.com/event/game/game?tid=1", "polymarket.com/es/event/lone/"} {
		if m, _, err := c.Resolve(t.Context(), text); err != nil || m.Name != "game" {
			t.Errorf("%s: got %v, %v", text, m, err)
		}
	}
	_, _, err := c.Resolve(t.Context(), "https://polymarket.com/event/game")
	if choice, ok := errors.AsType[*feeds.ChoiceError](err); !ok || len(choice.Markets) != 2 {
		t.Errorf("the event's page: %v", err)
	}
}

func TestCatalogSearchReachesTheLongTail(t *testing.T) {
	found, cutShort, err := catalogServing(t, map[string]string{
		"/markets/keyset": `{"next_cursor":"more","markets":[{"conditionId":"0x1","slug":"big-rain","acceptingOrders":true,"volumeNum":9.1234567891}]}`,
		"/public-search": `{"events":[{"title":"Rain","markets":[
			{"conditionId":"0x2","slug":"small","acceptingOrders":true},{"conditionId":"0x3","slug":"over","closed":true}]}]}`,
	}).Search(t.Context(), "rain")
	if err != nil || !cutShort || len(found) != 2 || found[0].Volume.String() != "9.12" || found[1].Name != "small" {
		t.Errorf("got %v, %v, %v", found, cutShort, err)
	}
}

func TestIsProtocolV2(t *testing.T) {
	for bit, want := range map[int]bool{0: true, 39: true, 40: false, 103: false, 104: true, 256: false} {
		id := new(big.Int).Lsh(big.NewInt(1), 248)
		if got := IsProtocolV2(id.SetBit(id, bit, 1).String()); got != want {
			t.Errorf("with bit %d set: got %v", bit, got)
		}
	}
	if IsProtocolV2("") || IsProtocolV2("-1") {
		t.Error("text that is no id passed")
	}
}

func TestCatalogTermsFromRealReplies(t *testing.T) {
	gamma, noGamma := os.ReadFile("../../../shared/captures/samples/polymarket-rest-gamma-market.json")
	clob, noCLOB := os.ReadFile("../../../shared/captures/samples/polymarket-rest-clob-market.json")
	if err := cmp.Or(noGamma, noCLOB); err != nil {
		t.Skip("no ../shared:", err)
	}
	m, err := catalogTerms(string(gamma), string(clob))
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(m.Status, m.CloseTime, m.Grid, m.Fees, m.MinSize, m.TakerDelay, m.Labels, m.Tokens[market.No][:6], IsProtocolV2(m.Tokens[market.Yes]))
	if got != "open 2026-07-04T16:00:00Z [{0 100 1}] {true 0.07 0 1 0.00001 0} 5 150ms [Yes No] 564383 false\n" {
		t.Error(got)
	}
}
