package notify

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/market"
)

// RotationOverlap is how long a secret goes on signing after it has been replaced.
const RotationOverlap = 24 * time.Hour

// credentials is what the database must not hold of a webhook. Many receivers
// take the URL itself for a password.
type credentials struct {
	URL          string      `json:"url"`
	Secret       string      `json:"secret"`
	Retired      string      `json:"retiredSecret,omitempty"`
	RetiredUntil market.Time `json:"retiredUntil,omitzero"`
}

func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

func (n *Notifier) credentialsPath(id market.ID) string {
	return filepath.Join(n.Home, "webhooks", id.String()+".json")
}

func (n *Notifier) saveCredentials(id market.ID, c *credentials) error {
	path := n.credentialsPath(id)
	document, err := json.Marshal(c)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return renameio.WriteFile(path, document, 0o600, renameio.WithStaticPermissions(0o600))
}

func (n *Notifier) loadCredentials(id market.ID) (c *credentials, err error) {
	document, err := os.ReadFile(n.credentialsPath(id))
	if err == nil && (json.Unmarshal(document, &c) != nil || c == nil) {
		err = errors.New(n.credentialsPath(id) + " is damaged")
	}
	if err != nil {
		return nil, fault.New(fault.NotSetUp, "its URL and secret cannot be read: %w", err).WithHint("Delete the webhook, and add it again.")
	}
	return c, nil
}

// payload is the body of a webhook, in the shape that Standard Webhooks recommends.
type payload struct {
	Type      engine.EventKind `json:"type"`
	Timestamp market.Time      `json:"timestamp"`
	Data      *store.Event     `json:"data"`
}

// webhookPost reads the credentials afresh, so that a rotation counts from the next attempt.
func (n *Notifier) webhookPost(id market.ID, messageID string, event *store.Event) (*post, error) {
	c, err := n.loadCredentials(id)
	if err != nil {
		return nil, err
	}
	address, err := parseURL(c.URL)
	if err != nil {
		return nil, fault.New(fault.NotSetUp, "the URL in %s %w", n.credentialsPath(id), err)
	}
	body, err := json.Marshal(payload{Type: event.Kind, Timestamp: event.Time, Data: event})
	if err != nil {
		return nil, err
	}
	header, err := c.sign(messageID, n.now(), body)
	return &post{url: c.URL, header: header, body: body, secret: address.RequestURI()}, err
}

func (c *credentials) sign(messageID string, now time.Time, body []byte) (http.Header, error) {
	secrets := []string{c.Secret}
	if market.At(now) < c.RetiredUntil {
		secrets = append(secrets, c.Retired)
	}
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(messageID, now, body)
		}
		if err != nil {
			return nil, fault.New(fault.NotSetUp, "its secret cannot be used: %w", err).WithHint("Delete the webhook, and add it again.")
		}
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, messageID)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return header, nil
}

// shown is as much of a URL as is no secret.
func shown(u *url.URL) string {
	if u.RequestURI() == "/" {
		return u.Scheme + "://" + u.Host
	}
	return u.Scheme + "://" + u.Host + "/..."
}
