package smart

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

const key = "sk-scripted-0123456789"

type tally struct{ reserved, spent market.Cash }

func (t *tally) ReserveSpending(_ context.Context, _ string, amount, _ market.Cash) (bool, error) {
	t.reserved, t.spent = amount, amount
	return true, nil
}

func (t *tally) SettleSpending(_ context.Context, _ string, difference market.Cash) error {
	t.spent += difference
	return nil
}

func TestEachReplyIsJudgedAndCosted(t *testing.T) {
	const yes = `{"choices":[{"finish_reason":"stop","message":{"content":"{\"answer\":\"yes\",\"reason\":\"r\"}"}}]`
	const all = -1 // of the reservation
	for name, c := range map[string]struct {
		status int
		body   string
		yes    bool
		reason string
		cost   market.Cash
	}{
		"stated cost": {200, yes + `,"usage":{"total_tokens":100,"cost":1.234e-4}}`, true, "said yes", 124},
		"tokens":      {200, yes + `,"usage":{"total_tokens":100}}`, true, "said yes", 1000},
		"no usage":    {200, yes + `}`, true, "said yes", all},
		"odd usage":   {200, yes + `,"usage":{"total_tokens":-5,"cost":-1}}`, true, "said yes", all},
		"cut short":   {200, strings.Replace(yes, "stop", "length", 1) + `}`, false, "ended early", all},
		"hedged":      {200, strings.Replace(yes, "yes", "yes, probably", 1) + `}`, false, "rejected", all},
		"no choices":  {200, `{}`, false, "rejected", all},
		"endless":     {200, yes + strings.Repeat(" ", maxReplyBytes) + `}`, false, "could not be asked", all},
		"bad key":     {401, `{"error":{"message":"no such key ` + key + `"}}`, false, "no such key [redacted]", 0},
		"redirect":    {307, ``, false, "redirects are not followed", all},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/chat/completions" || r.Header.Get("Authorization") != "Bearer "+key {
				t.Errorf("%s: a request went to %s, or without the key", name, r.URL.Path)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		ledger := &tally{}
		model := config.Model{BaseURL: server.URL, Name: "m", Key: signer.NewSecret(key), TokenPrice: 10 * market.Dollar, Timeout: market.Duration(time.Minute)}
		got, reason := New(model, ledger).Judge(t.Context(), &Case{Condition: "peace"})
		server.Close()
		if c.cost == all {
			c.cost = ledger.reserved
		}
		if got != c.yes || !strings.Contains(reason, c.reason) || ledger.spent != c.cost || ledger.reserved == 0 {
			t.Errorf("%s: got %t, %q and %+v", name, got, reason, ledger)
		}
	}
}
