package e2e

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

const (
	// marker is harmless, and shows that the text around it was printed.
	marker       = "Fed-marker"
	controlCodes = "\x1b\a\r\x7f\u009b\u202e"
	markup       = "<script>alert(1)</script>"
	hostileText  = "=1+1 " + marker + " \x1b]0;title\a\x1b[2J\r\x7f\u009b31m\u202e" + markup
)

func TestVenueTextStaysText(t *testing.T) {
	t.Parallel()
	for _, venue := range venues {
		parallel(t, venue, false, func(t *testing.T) {
			r := newRig(t, venue)
			refusing := r.behindHostileText()
			printed := func(wantMarker bool, line string) {
				for _, format := range []string{"--json=false", "--json"} {
					got := r.try(append(strings.Fields(strings.ReplaceAll(line, "MARKET", r.market.Name)), format)...)
					if strings.ContainsAny(got.output, controlCodes) || got.status == exitUsage || wantMarker && format == "--json" && !strings.Contains(got.output, marker) {
						t.Errorf("sf %s %s printed %.300q", line, format, got.output)
					}
				}
			}
			r.startRuntime()
			r.sf("quote", "create", r.market.Name, "--paper")
			recording, page := r.record(r.market.Name), filepath.Join(t.TempDir(), "report.html")
			for _, line := range []string{
				"scan fed", "book MARKET", "inspect MARKET", "fair set MARKET 60", "fair list", "edges", "buy MARKET 10 --market --dry-run",
				"buy MARKET 10 --market", "buy MARKET 10 --price 30", "orders", "fills", "positions", "pnl", "intent buy MARKET 10 --trigger below:20", "intent list",
				"quote list", "runtime status", "replay " + recording, "backtest " + recording + " --market MARKET --html " + page,
			} {
				printed(true, line)
			}
			refusing.Store(true)
			printed(true, "buy MARKET 10 --price 31")
			for _, line := range []string{"orders --all", "watch MARKET --duration 1s", "quoteengine status", "halt"} {
				printed(false, line)
			}
			r.requireNoFormula(r.try("fills", "--csv").output)
			if html := string(r.read(page)); strings.Contains(html, markup) || !strings.Contains(html, marker) {
				t.Error("the report has the title's markup, or no title")
			}
			r.stopRuntime()
			r.eachInHome(func(path string, mode fs.FileMode) {
				if mode.IsRegular() && filepath.Ext(path) == ".log" && bytes.ContainsAny(r.read(path), controlCodes) {
					t.Errorf("%s has a control code", path)
				}
			})
		})
	}
}

// behindHostileText replaces the market's title. Once the result is set, orders are
// refused with the same text.
func (r *rig) behindHostileText() *atomic.Bool {
	quoted, err := json.Marshal(hostileText)
	r.check(err)
	var refusing atomic.Bool
	r.behind(front{
		rewrite: func(_ string, body []byte) []byte {
			return bytes.ReplaceAll(body, []byte(r.market.Title), bytes.Trim(quoted, `"`))
		},
		intercept: func(w http.ResponseWriter, request *http.Request) bool {
			if !refusing.Load() || !createsOrder(sim.Request{Venue: r.market.Venue, Method: request.Method, Path: request.URL.Path}) {
				return false
			}
			reason := string(quoted)
			if r.market.Venue == sim.Kalshi {
				reason = `{"code":"invalid_order","message":` + reason + "}"
			}
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, `{"error":`+reason+"}") // sf shows what it got
			return true
		},
	})
	return &refusing
}

func (r *rig) requireNoFormula(table string) {
	r.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	r.check(err)
	formula := func(cell string) bool { return strings.HasPrefix(cell, "=") }
	if slices.ContainsFunc(slices.Concat(rows...), formula) || strings.ContainsAny(table, controlCodes) || !strings.Contains(table, marker) {
		r.t.Errorf("the table is %q", table)
	}
}
