package notify

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/market"
)

// The channels.
const (
	Webhook  = "webhook"
	Telegram = "telegram"
)

// maxDestinations bounds the goroutines, and the writes that one event causes. Another is refused.
const maxDestinations = 20

// Request is a destination to add: a URL or a Telegram chat.
type Request struct {
	URL  string `json:"url,omitempty"`
	Chat string `json:"telegram,omitempty"`
	// Events names the kinds of event; none means DefaultKinds.
	Events []string `json:"events,omitempty"`
}

// View is a destination, without its secrets.
type View struct {
	ID      market.ID `json:"id"`
	Channel string    `json:"channel"`
	// Target is a chat, or a URL without its path and query.
	Target      string             `json:"target"`
	Events      []engine.EventKind `json:"events"`
	Pending     int                `json:"pending"`
	GivenUp     int                `json:"givenUp"`
	LastSuccess market.Time        `json:"lastSuccessAt"`
	LastFailure market.Time        `json:"lastErrorAt"`
	LastError   *string            `json:"lastError"`
	Created     market.Time        `json:"createdAt"`
}

// Issued is a destination with its new secret, which is shown this once. A chat has none.
type Issued struct {
	View
	Secret string `json:"secret,omitempty"`
}

// Add stores a destination, which gets the events from now on. It sends nothing.
func (n *Notifier) Add(ctx context.Context, r Request) (issued Issued, err error) {
	n.changing.Lock()
	defer n.changing.Unlock()
	d, c, err := n.draft(ctx, r)
	if err != nil {
		return issued, err
	}
	if c != nil {
		issued.Secret, err = c.Secret, n.saveCredentials(d.ID, c)
	}
	if err == nil {
		err = n.Store.AddDestination(ctx, &d)
	}
	if err != nil {
		return Issued{}, errors.Join(err, n.removeCredentials(d.ID))
	}
	n.hire(d)
	issued.View, err = n.view(ctx, &d)
	return issued, err
}

// draft checks a request. The credentials are nil for a chat.
func (n *Notifier) draft(ctx context.Context, r Request) (d store.Destination, c *credentials, err error) {
	d = store.Destination{ID: market.ID(rand.Uint64()), Created: market.At(n.now())}
	if d.Kinds, err = parseKinds(r.Events); err != nil {
		return d, nil, err
	}
	if c, err = n.address(&d, r); err != nil {
		return d, nil, err
	}
	if others, err := n.Store.Destinations(ctx); err != nil {
		return d, nil, err
	} else if len(others) >= maxDestinations {
		return d, nil, fault.New(fault.Usage, "there are already %d destinations, which is the limit", maxDestinations).WithHint("Delete one.")
	}
	d.Cursor, err = n.Store.LatestCursor(ctx)
	return d, c, err
}

func (n *Notifier) address(d *store.Destination, r Request) (*credentials, error) {
	switch {
	case (r.URL == "") == (r.Chat == ""):
		return nil, fault.New(fault.Usage, "a destination is either a URL or --telegram CHAT_ID")
	case r.URL != "":
		u, err := parseURL(r.URL)
		if err != nil {
			return nil, fault.New(fault.Usage, "the webhook's address %w", err)
		}
		d.Channel, d.Target = Webhook, shown(u)
		return &credentials{URL: u.String(), Secret: newSecret()}, nil
	case !chatID.MatchString(r.Chat): // it may be the token, and so is not quoted
		return nil, fault.New(fault.Usage, "--telegram takes a chat's id, such as 123456789, -1001234567890 or @channel").
			WithHint("The bot's token goes in %s.", TokenVariable)
	}
	d.Channel, d.Target = Telegram, r.Chat
	_, _, err := n.bot()
	return nil, err
}

// List describes the destinations, oldest first.
func (n *Notifier) List(ctx context.Context) ([]View, error) {
	destinations, err := n.Store.Destinations(ctx)
	views := make([]View, len(destinations))
	for i := 0; i < len(views) && err == nil; i++ {
		views[i], err = n.view(ctx, &destinations[i])
	}
	return views, err
}

func (n *Notifier) view(ctx context.Context, d *store.Destination) (v View, err error) {
	v = View{
		ID: d.ID, Channel: d.Channel, Target: d.Target, Events: d.Kinds,
		GivenUp: d.GivenUp, LastSuccess: d.LastSuccess, LastFailure: d.LastFailure, Created: d.Created,
	}
	if d.LastError != "" {
		v.LastError = &d.LastError
	}
	v.Pending, err = n.Store.Pending(ctx, d.ID)
	return v, err
}

// find describes the one destination whose id starts with prefix.
func (n *Notifier) find(ctx context.Context, prefix string) (View, error) {
	views, err := n.List(ctx)
	views = slices.DeleteFunc(views, func(v View) bool { return prefix == "" || !strings.HasPrefix(v.ID.String(), strings.ToLower(prefix)) })
	switch {
	case err != nil:
		return View{}, err
	case len(views) == 0:
		return View{}, fault.New(fault.NotFound, "no webhook's id starts with %.16q", prefix).WithHint("See `sf webhooks list`.")
	case len(views) > 1:
		return View{}, fault.New(fault.Usage, "more than one webhook id starts with %q; type more of it", prefix)
	}
	return views[0], nil
}

// Test sends a destination one message now, past its outbox, and fails if that is not accepted.
func (n *Notifier) Test(ctx context.Context, prefix string) (View, error) {
	v, err := n.find(ctx, prefix)
	if err != nil {
		return v, err
	}
	event := &store.Event{Time: market.At(n.now()), Kind: testKind, Text: "a test from sf", Test: true}
	failure := n.send(ctx, &store.Destination{ID: v.ID, Channel: v.Channel, Target: v.Target}, fmt.Sprintf("msg_%s_test%d", v.ID, event.Time), event)
	err = n.Store.NoteProgress(ctx, v.ID, n.progressAfter(failure))
	if failure != nil {
		return v, fmt.Errorf("the test did not reach %s: %w", v.Target, failure)
	} else if err != nil {
		return v, err
	}
	return n.find(ctx, v.ID.String())
}

// Rotate gives a webhook a new secret. The one that it replaces also signs for
// RotationOverlap, and any older one stops at once.
func (n *Notifier) Rotate(ctx context.Context, prefix string) (Issued, error) {
	n.changing.Lock()
	defer n.changing.Unlock()
	v, err := n.find(ctx, prefix)
	if err != nil {
		return Issued{}, err
	}
	if v.Channel != Webhook {
		return Issued{}, fault.New(fault.Usage, "a Telegram chat has no secret of ours").WithHint("Revoke the bot's token with @BotFather, and set %s anew.", TokenVariable)
	}
	c, err := n.loadCredentials(v.ID)
	if err != nil {
		return Issued{}, err
	}
	c.Secret, c.Retired, c.RetiredUntil = newSecret(), c.Secret, market.At(n.now().Add(RotationOverlap))
	return Issued{View: v, Secret: c.Secret}, n.saveCredentials(v.ID, c)
}

// Delete forgets a destination, with its secrets and whatever was pending for it.
func (n *Notifier) Delete(ctx context.Context, prefix string) (View, error) {
	n.changing.Lock()
	defer n.changing.Unlock()
	v, err := n.find(ctx, prefix)
	if err == nil {
		err = n.Store.DeleteDestination(ctx, v.ID)
	}
	if err != nil {
		return v, err
	}
	n.dismiss(v.ID)
	return v, n.removeCredentials(v.ID)
}

func (n *Notifier) removeCredentials(id market.ID) error {
	if err := os.Remove(n.credentialsPath(id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
