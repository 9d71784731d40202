package notify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"go.uber.org/goleak"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/market"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type rig struct {
	*Notifier
	t   *testing.T
	env map[string]string
	log bytes.Buffer
}

func newRig(t *testing.T) *rig {
	r, home := &rig{t: t, env: map[string]string{}}, t.TempDir()
	s, err := store.Open(t.Context(), filepath.Join(home, "sf.db"), nil)
	must(t, err)
	r.Notifier = New(Options{Store: s, Home: home, Getenv: func(name string) string { return r.env[name] }, Log: slog.New(slog.NewTextHandler(&r.log, nil))})
	r.firstRetry, r.stopGrace = time.Millisecond, time.Minute
	t.Cleanup(func() {
		r.Stop()
		s.Close()
	})
	return r
}

func (r *rig) add(request Request) Issued {
	r.t.Helper()
	issued, err := r.Add(r.t.Context(), request)
	must(r.t, err)
	return issued
}

func (r *rig) raise(events ...engine.Event) {
	r.t.Helper()
	must(r.t, r.Store.Save(r.t.Context(), &engine.Changes{Events: events}))
	r.Wake()
}

// flush delivers what can be delivered, and describes the first destination.
func (r *rig) flush() View {
	r.t.Helper()
	must(r.t, r.Start(r.t.Context()))
	r.Stop()
	views, err := r.List(r.t.Context())
	must(r.t, err)
	return views[0]
}

// expectHidden checks that secret is not in the database or the log.
func (r *rig) expectHidden(secret string) {
	r.t.Helper()
	kept := bytes.Clone(r.log.Bytes())
	for _, name := range []string{"sf.db", "sf.db-wal"} {
		content, err := os.ReadFile(filepath.Join(r.Home, name))
		must(r.t, err)
		kept = append(kept, content...)
	}
	if bytes.Contains(kept, []byte(secret)) {
		r.t.Errorf("%s is in the database or the log", secret)
	}
}

func fill(text string) engine.Event {
	return engine.Event{Time: market.At(time.Now()), Kind: engine.Filled, Text: text}
}

type delivery struct {
	path   string
	header http.Header
	body   []byte
}

func (d delivery) verify(secret string) error {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	return verifier.VerifyIgnoringTimestamp(d.body, d.header)
}

type receiver struct {
	t   *testing.T
	url string
	got chan delivery
}

// newReceiver accepts everything, unless answer does otherwise.
func newReceiver(t *testing.T, answer http.HandlerFunc) *receiver {
	r := &receiver{t: t, got: make(chan delivery, 1000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if r.got <- (delivery{request.RequestURI, request.Header, body}); answer != nil {
			answer(w, request)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

// failing refuses the first requests.
func failing(count int32) http.HandlerFunc {
	var seen atomic.Int32
	return func(w http.ResponseWriter, _ *http.Request) {
		if seen.Add(1) <= count {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
}

func (r *receiver) next(text string) delivery {
	r.t.Helper()
	select {
	case d := <-r.got:
		if !bytes.Contains(d.body, []byte(`"text":"`+text)) {
			r.t.Fatalf("got %s, want the text %q", d.body, text)
		}
		return d
	case <-time.After(time.Minute):
		r.t.Fatalf("%q did not arrive", text)
		return delivery{}
	}
}

func TestAWebhookGetsItsKindsFromNowOnSigned(t *testing.T) {
	r, to := newRig(t), newReceiver(t, nil)
	must(t, r.Start(t.Context()))
	r.raise(fill("before"))
	issued := r.add(Request{URL: to.url + "/private-path?key=private-query"})
	r.raise(engine.Event{Kind: engine.BookLive, Text: "unwanted"}, fill("wanted"))

	d := to.next("wanted")
	verifier, err := standardwebhooks.NewWebhook(issued.Secret)
	must(t, err)
	must(t, verifier.Verify(d.body, d.header))
	var body payload
	must(t, json.Unmarshal(d.body, &body))
	if body.Type != engine.Filled || body.Data.Cursor != 3 || d.path != "/private-path?key=private-query" {
		t.Errorf("got %s at %s", d.body, d.path)
	}
	if v := r.flush(); v.Pending != 0 || v.LastSuccess == 0 || v.LastError != nil || v.Target != to.url+"/..." || len(to.got) > 0 {
		t.Errorf("got %+v, and %d more messages", v, len(to.got))
	}
	r.expectHidden(issued.Secret)
	r.expectHidden("private-")
	info, err := os.Stat(r.credentialsPath(issued.ID))
	if must(t, err); info.Mode().Perm() != 0o600 {
		t.Errorf("the secret's file has the mode %s", info.Mode())
	}
}

func TestRetriesKeepTheOrderAndTheMessageID(t *testing.T) {
	r, to := newRig(t), newReceiver(t, failing(2))
	r.add(Request{URL: to.url})
	must(t, r.Start(t.Context()))
	r.raise(fill("first"), fill("second"))
	id := func(text string) string { return to.next(text).header.Get("Webhook-Id") }
	if ids := []string{id("first"), id("first"), id("first"), id("second")}; ids[1] != ids[0] || ids[2] != ids[0] || ids[3] == ids[0] {
		t.Errorf("an event must have one id, and an id of its own: %v", ids)
	}
}

func TestWhatAStopLeavesGoesAtTheNextStart(t *testing.T) {
	var up atomic.Bool
	r, to := newRig(t), newReceiver(t, func(w http.ResponseWriter, _ *http.Request) {
		if !up.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	r.add(Request{URL: to.url})
	r.raise(fill("first"), engine.Event{Kind: engine.BookLive}, fill("second"))
	if v := r.flush(); v.Pending != 2 || *v.LastError != "it answered 502 Bad Gateway" {
		t.Fatalf("got %+v", v)
	}
	for len(to.got) > 0 {
		to.next("first")
	}
	up.Store(true)
	r.flush()
	to.next("first")
	to.next("second")
	if v := r.flush(); v.Pending != 0 || len(to.got) > 0 {
		t.Errorf("got %+v, and %d repeats", v, len(to.got))
	}
}

func TestAHungReceiverDelaysNoOtherAndNoStop(t *testing.T) {
	r, well := newRig(t), newReceiver(t, nil)
	hung := newReceiver(t, func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	r.stopGrace = time.Millisecond
	r.add(Request{URL: hung.url})
	r.add(Request{URL: well.url})
	must(t, r.Start(t.Context()))
	r.raise(fill("first"))
	hung.next("first")
	r.raise(fill("second"))
	well.next("first")
	well.next("second")
	// Had anything waited for the attempt to time out, that would be its last error.
	if v := r.flush(); v.Pending != 2 || v.LastError != nil {
		t.Errorf("got %+v", v)
	}
}

func TestAnOldEventThatFailsIsGivenUp(t *testing.T) {
	r, to := newRig(t), newReceiver(t, failing(1))
	r.add(Request{URL: to.url})
	old := fill("old")
	old.Time = old.Time.Add(-GiveUpAfter)
	r.raise(old, fill("new"))
	if v := r.flush(); v.Pending != 0 || v.GivenUp != 1 {
		t.Errorf("got %+v", v)
	}
	to.next("old")
	to.next("new")
}

func TestTheReceiverCanAskForABoundedPause(t *testing.T) {
	for asked, want := range map[string]time.Duration{"90": 90 * time.Second, "60000": longestRetry} {
		r, to := newRig(t), newReceiver(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", asked)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		_, err := r.Test(t.Context(), r.add(Request{URL: to.url}).ID.Short())
		c := r.newCourier(store.Destination{})
		c.stop(0)
		if got := c.pauseAfter(err); got != want {
			t.Errorf("asked for %s s, paused for %s", asked, got)
		}
	}
}

func TestARedirectIsAFailure(t *testing.T) {
	r, elsewhere := newRig(t), newReceiver(t, nil)
	to := newReceiver(t, http.RedirectHandler(elsewhere.url, http.StatusTemporaryRedirect).ServeHTTP)
	_, err := r.Test(t.Context(), r.add(Request{URL: to.url}).ID.Short())
	if err == nil || !strings.Contains(err.Error(), "redirects are not followed") || len(elsewhere.got) > 0 {
		t.Errorf("got %v, and %d requests followed", err, len(elsewhere.got))
	}
}

func TestAnOldSecretSignsForADay(t *testing.T) {
	r, to := newRig(t), newReceiver(t, nil)
	old := r.add(Request{URL: to.url})
	rotated, err := r.Rotate(t.Context(), old.ID.Short())
	must(t, err)
	for after, oldSigns := range map[time.Duration]bool{RotationOverlap - time.Hour: true, RotationOverlap: false} {
		r.now = func() time.Time { return time.Now().Add(after) }
		_, err := r.Test(t.Context(), old.ID.Short())
		must(t, err)
		d := to.next("a test")
		if must(t, d.verify(rotated.Secret)); (d.verify(old.Secret) == nil) != oldSigns {
			t.Errorf("after %s, the old secret signs: %v", after, !oldSigns)
		}
	}
}

func TestADeletedWebhookGetsNothingAndLeavesNoSecret(t *testing.T) {
	r, to := newRig(t), newReceiver(t, nil)
	must(t, r.Start(t.Context()))
	id := r.add(Request{URL: to.url}).ID
	_, err := r.Delete(t.Context(), id.Short())
	must(t, err)
	r.raise(fill("late"))
	r.Stop()
	if _, err := os.Stat(r.credentialsPath(id)); !os.IsNotExist(err) || len(to.got) > 0 {
		t.Errorf("its file: %v; %d messages", err, len(to.got))
	}
}

func TestTelegramGetsPlainTextAndTheTokenGoesNowhereElse(t *testing.T) {
	const token = "12345:not-a-real-token"
	r, api := newRig(t), newReceiver(t, func(w http.ResponseWriter, request *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"ok":false,"description":"no chat for %s"}`, request.URL.Path)
	})
	r.env[TokenVariable], r.env[APIVariable] = token+"\r", api.url+"/"
	r.add(Request{Chat: "-100123"})
	event := fill("*bought* 5")
	event.Name, event.Mode = "RAIN_NYC", engine.Paper
	r.raise(event)
	if v := r.flush(); *v.LastError != "it answered 400 Bad Request (no chat for /bot[redacted]/sendMessage)" {
		t.Errorf("the last error is %q", *v.LastError)
	}
	d := api.next("[paper] RAIN_NYC: *bought* 5")
	if d.path != "/bot"+token+"/sendMessage" || !bytes.Contains(d.body, []byte(`"chat_id":"-100123"`)) || bytes.Contains(d.body, []byte("parse_mode")) {
		t.Errorf("got %s at %s", d.body, d.path)
	}
	r.expectHidden(token)
}

// The notifier is never started here, and so sends nothing.
func TestBadDestinationsAreRefusedWithoutBeingQuoted(t *testing.T) {
	r := newRig(t)
	for want, request := range map[string]Request{
		"either a URL or":     {},
		"begins with https":   {URL: "example.com/private"},
		"loopback only":       {URL: "http://example.com/private"},
		"user name":           {URL: "https://me:private@example.com/"},
		"takes a chat's id":   {Chat: "12345:private"},
		"TOKEN is not set":    {Chat: "12345"},
		"not a kind of event": {URL: "https://example.com/hook", Events: []string{"fills"}},
	} {
		_, err := r.Add(t.Context(), request)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") || fault.From(err).Code == fault.Failed {
			t.Errorf("%+v: got %v, want %q", request, err, want)
		}
	}
	if views, err := r.List(t.Context()); err != nil || len(views) > 0 {
		t.Errorf("stored %v, %v", views, err)
	}
}
