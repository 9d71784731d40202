package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/internal/text"
)

const (
	// attemptLimit is how long a receiver has to answer.
	attemptLimit = 10 * time.Second
	// maxAnswer is how much of an answer is read, and maxComplaint how much of a failure is kept.
	maxAnswer    = 16 << 10
	maxComplaint = 200
)

// post is one request to a receiver.
type post struct {
	url    string
	header http.Header
	body   []byte
	// secret is the part of url that no error may show.
	secret string
	// explain finds the receiver's own words in the body of a refusal. It may be nil.
	explain func(answer []byte) string
}

// refusal is a failed attempt, in words that are safe to store and print.
type refusal struct {
	reason     string
	retryAfter time.Duration
}

func (r *refusal) Error() string { return r.reason }

func (n *Notifier) send(ctx context.Context, d *store.Destination, messageID string, event *store.Event) (err error) {
	var p *post
	if d.Channel == Telegram {
		p, err = n.telegramPost(d.Target, &event.Event)
	} else {
		p, err = n.webhookPost(d.ID, messageID, event)
	}
	if err != nil {
		return err
	}
	refused := p.attempt(ctx, n.transport)
	if refused == nil {
		return nil
	}
	if len(p.secret) > len("/") {
		refused.reason = strings.ReplaceAll(refused.reason, p.secret, "[redacted]")
	}
	refused.reason = text.Cut(refused.reason, maxComplaint)
	return refused
}

// attempt uses a bare transport, which follows no redirect and puts no URL in its errors.
func (p *post) attempt(ctx context.Context, transport http.RoundTripper) *refusal {
	ctx, cancel := context.WithTimeoutCause(ctx, attemptLimit, fmt.Errorf("no answer within %s", attemptLimit))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(p.body))
	if err != nil {
		return &refusal{reason: "its URL cannot be used"}
	}
	request.Header = p.header
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "sf")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return &refusal{reason: err.Error()}
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // the status has said what matters
	if response.StatusCode/100 == 2 {
		return nil
	}
	reason := fmt.Sprintf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	if response.StatusCode/100 == 3 {
		reason += ", and redirects are not followed"
	} else if p.explain != nil {
		reason += p.explain(answer)
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // zero if it asks for no pause
	return &refusal{reason: reason, retryAfter: time.Duration(seconds) * time.Second}
}

// parseURL accepts https, and http on loopback. Its errors do not quote the URL,
// whose path is often a secret.
func parseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("is not a URL that begins with https://")
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name is the zero address, which is not loopback
	switch {
	case u.User != nil:
		return nil, errors.New("cannot have a user name or a password")
	case u.Scheme == "http" && !ip.IsLoopback() && !strings.EqualFold(u.Hostname(), "localhost"):
		return nil, fmt.Errorf("would reach %s unencrypted; http:// is accepted on loopback only", u.Hostname())
	}
	return u, nil
}
