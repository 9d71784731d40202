package sim_test

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/valyala/fastjson"
	"go.uber.org/goleak"

	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	ticker = "KXFEDCUT-JUN-CUT"
	slug   = "fed-cuts-rates-in-june"
)

// rig is a simulator and a plain client of it.
type rig struct {
	*sim.Server
	t      *testing.T
	info   sim.Info
	client *http.Client
}

func start(t *testing.T, options sim.Options) *rig {
	t.Helper()
	server := must.Get(sim.Start(options))
	r := &rig{server, t, server.Info(), &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}}
	t.Cleanup(func() {
		r.client.CloseIdleConnections()
		r.ok(server.Close())
	})
	return r
}

// still starts a simulator whose first markets are both 100 bid at 40 and 100 offered at 44.
func still(t *testing.T) *rig {
	t.Helper()
	r := start(t, sim.Options{Still: true})
	r.setBook(ticker, "40x100", "44x100")
	r.setBook(slug, "40x100", "44x100")
	return r
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func levels(text string) (parsed []sim.Level) {
	for level := range strings.FieldsSeq(text) {
		price, size, _ := strings.Cut(level, "x")
		parsed = append(parsed, sim.Level{Price: sim.Number(price), Size: sim.Number(size)})
	}
	return parsed
}

func (r *rig) setBook(market, bids, asks string) {
	r.t.Helper()
	r.ok(r.SetBook(sim.Book{Market: market, Bids: levels(bids), Asks: levels(asks)}))
}

func (r *rig) trade(market, side string, price, size sim.Number) {
	r.t.Helper()
	r.ok(r.Trade(sim.Trade{Market: market, Side: side, Price: price, Size: size}))
}

func (r *rig) fault(venue, kind string) {
	r.t.Helper()
	r.ok(r.Fault(sim.Fault{Venue: venue, Kind: kind}))
}

// message is a reply or a frame. A dropped reply has status 0.
type message struct {
	t      *testing.T
	status int
	header http.Header
	text   string
}

func (m message) is(status int, parts ...string) message {
	m.t.Helper()
	if m.status != status {
		m.t.Fatalf("got %d %s, want %d", m.status, m.text, status)
	}
	return m.has(parts...)
}

func (m message) has(parts ...string) message {
	m.t.Helper()
	for _, part := range parts {
		if !strings.Contains(m.text, part) {
			m.t.Fatalf("%s lacks %s", m.text, part)
		}
	}
	return m
}

// get follows a dotted path to a string, or to the JSON of any other value.
func (m message) get(path string) string {
	m.t.Helper()
	value := must.Get(fastjson.Parse(m.text)).Get(strings.Split(path, ".")...)
	if value == nil {
		return ""
	}
	if text, err := value.StringBytes(); err == nil {
		return string(text)
	}
	return value.String()
}

func (r *rig) send(method, path, body string, header http.Header) message {
	request := must.Get(http.NewRequestWithContext(r.t.Context(), method, r.info.URL+path, bytes.NewReader([]byte(body))))
	request.Header = header
	response, err := r.client.Do(request)
	if err != nil {
		return message{t: r.t, text: err.Error()}
	}
	defer response.Body.Close()
	return message{r.t, response.StatusCode, response.Header, string(must.Get(io.ReadAll(response.Body)))}
}

func (r *rig) get(path string) message { return r.send("GET", path, "", http.Header{}) }

func (r *rig) kalshiHeader(method, path string) http.Header {
	stamp := strconv.FormatInt(r.Now().UnixMilli(), 10)
	path, _, _ = strings.Cut(path, "?")
	text := []byte(stamp + method + path)
	block, _ := pem.Decode(must.Get(os.ReadFile(r.info.Env["KALSHI_PRIVATE_KEY_PATH"])))
	var signature []byte
	if block.Type == "RSA PRIVATE KEY" {
		digest := sha256.Sum256(text)
		signature = must.Get(rsa.SignPSS(rand.Reader, must.Get(x509.ParsePKCS1PrivateKey(block.Bytes)), crypto.SHA256, digest[:], &rsa.PSSOptions{SaltLength: 32}))
	} else {
		private, _ := must.Get(x509.ParsePKCS8PrivateKey(block.Bytes)).(ed25519.PrivateKey)
		signature = ed25519.Sign(private, text)
	}
	return http.Header{
		"Kalshi-Access-Key": {r.info.Env["KALSHI_API_KEY_ID"]}, "Kalshi-Access-Timestamp": {stamp},
		"Kalshi-Access-Signature": {base64.StdEncoding.EncodeToString(signature)},
	}
}

func (r *rig) kalshi(method, path, body string) message {
	path = "/trade-api/v2" + path
	return r.send(method, path, body, r.kalshiHeader(method, path))
}

type socket struct {
	*rig
	conn *websocket.Conn
}

func (r *rig) tryDial(path string, header http.Header) (socket, int) {
	conn, response, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(r.info.URL, "http")+path, header)
	if response == nil {
		r.t.Fatal(err)
	}
	r.ok(response.Body.Close())
	if err == nil {
		r.t.Cleanup(func() { _ = conn.Close() })
	}
	return socket{r, conn}, response.StatusCode
}

func (r *rig) dial(path, first string) socket {
	r.t.Helper()
	s, status := r.tryDial(path, r.kalshiHeader("GET", path))
	equal(r.t, status, http.StatusSwitchingProtocols)
	return s.say(first)
}

func (s socket) say(text string) socket {
	s.t.Helper()
	s.ok(s.conn.WriteMessage(websocket.TextMessage, []byte(text)))
	return s
}

func (s socket) read() (message, error) {
	s.ok(s.conn.SetReadDeadline(time.Now().Add(30 * time.Second)))
	_, text, err := s.conn.ReadMessage()
	return message{t: s.t, text: string(text)}, err
}

func (s socket) next(parts ...string) message {
	s.t.Helper()
	m, err := s.read()
	s.ok(err)
	return m.has(parts...)
}

// until skips to the next frame that contains part.
func (s socket) until(part string) message {
	s.t.Helper()
	for {
		if m := s.next(); strings.Contains(m.text, part) {
			return m
		}
	}
}

func (r *rig) tokens(market string) (condition, yes, no string) {
	condition = r.get("/gamma/markets/slug/" + market).is(200).get("conditionId")
	parameters := r.get("/clob/clob-markets/" + condition).is(200)
	return condition, parameters.get("t.0.t"), parameters.get("t.1.t")
}
