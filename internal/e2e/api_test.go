package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

// apiClient calls a daemon's HTTP API on TCP.
type apiClient struct {
	*rig
	url, token string
}

func (r *rig) homeFile(names ...string) string {
	text, _ := os.ReadFile(filepath.Join(r.home(), filepath.Join(names...)))
	return string(text)
}

func (r *rig) startWithAPI(flags ...string) apiClient {
	r.start(append([]string{"runtime", "start", "--daemon", "--http", "127.0.0.1:0"}, flags...)...)
	address := regexp.MustCompile(`HTTP API","address":"([^"]+)`)
	logged := await(r, "the API's address", func() string { return r.homeFile("logs", "sf.log") }, address.MatchString)
	return apiClient{rig: r, url: "http://" + address.FindStringSubmatch(logged)[1], token: strings.TrimSpace(r.homeFile("http-token"))}
}

func (c apiClient) open(method, path, body string, wantStatus int) io.Reader {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	c.check(err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := (&http.Client{Timeout: patience}).Do(request)
	c.check(err)
	c.t.Cleanup(func() { response.Body.Close() })
	if response.StatusCode != wantStatus {
		text, _ := io.ReadAll(response.Body)
		c.t.Fatalf("%s %s: %s, want %d\n%s", method, path, response.Status, wantStatus, text)
	}
	return response.Body
}

type streamed struct {
	Kind   string
	Cursor int64
	Fill   struct{ Size int }
}

// next reads a stream up to a line of one kind.
func (c apiClient) next(stream *json.Decoder, kind string) (line streamed) {
	c.t.Helper()
	for line.Kind != kind {
		line = streamed{}
		c.check(stream.Decode(&line))
	}
	return line
}

func TestHTTPAPIOnlyReadsByDefault(t *testing.T) {
	t.Parallel()
	c := newRig(t, sim.Kalshi).startWithAPI()
	order := fmt.Sprintf(`{"market":%q,"qty":1,"price":5,"yes":true}`, c.market.ID)
	c.open(http.MethodPost, "/v1/commands/positions", "", http.StatusOK)
	c.open(http.MethodPost, "/v1/commands/buy", order, http.StatusForbidden)
	c.open(http.MethodPost, "/v1/commands/replay", `{"file":"capture.ndjson"}`, http.StatusForbidden)
	c.open(http.MethodPost, "/v1/commands/positions", `{"allow":"trade"}`, http.StatusBadRequest)
	c.open(http.MethodPost, "/v1/commands/positions", `{"paper":true,"paper":false}`, http.StatusBadRequest)
	c.open(http.MethodPost, "/internal/order.place", order, http.StatusNotFound)
	c.token = "wrong"
	c.open(http.MethodGet, "/v1/commands", "", http.StatusUnauthorized)
	if orders := c.orders(); len(orders) > 0 {
		t.Errorf("the venue has %+v", orders)
	}
}

func TestEventStreamResumesFromACursor(t *testing.T) {
	t.Parallel()
	c := newRig(t, sim.Kalshi).startWithAPI("--http-allow", "trade")
	buy := func(size int) {
		c.open(http.MethodPost, "/v1/commands/buy", fmt.Sprintf(`{"market":%q,"qty":%d,"at-market":true,"yes":true}`, c.market.ID, size), http.StatusOK)
	}
	c.sf("fair", "set", c.market.ID, "70")
	stream := json.NewDecoder(c.open(http.MethodGet, "/v1/events?market="+c.market.ID, "", http.StatusOK))
	c.next(stream, "book")
	c.next(stream, "edge")
	buy(1)
	first := c.next(stream, "fill")
	buy(2)

	resumed := json.NewDecoder(c.open(http.MethodGet, fmt.Sprint("/v1/events?cursor=", first.Cursor), "", http.StatusOK))
	if second := c.next(resumed, "fill"); first.Fill.Size != 1 || second.Fill.Size != 2 {
		t.Errorf("got fills of %d and then %d, want 1 and 2", first.Fill.Size, second.Fill.Size)
	}
	c.stopRuntime() // with both streams still open
}
