package config

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

// Smart is the part of config.json about a language model. It is checked only by
// Config.Model, so that a mistake in it stops nothing that needs no model.
type Smart struct {
	SmartBaseURL    string          `json:"smartBaseUrl,omitempty"`
	SmartModel      string          `json:"smartModel,omitempty"`
	SmartBudget     json.RawMessage `json:"smartBudgetUsd,omitempty"`
	SmartTokenPrice json.RawMessage `json:"smartUsdPerMillionTokens,omitempty"`
	SmartTimeout    json.RawMessage `json:"smartTimeout,omitempty"`
}

// Model is how to reach an OpenAI-compatible endpoint, and what may be spent there.
type Model struct {
	BaseURL, Name string
	Key           signer.Secret
	Budget        market.Cash // a day
	TokenPrice    market.Cash // of a million
	Timeout       market.Duration
}

const openRouterHost = "openrouter.ai"

// Model returns the model's settings, or says how to make them.
func (c *Config) Model() (Model, error) {
	m := Model{Name: c.SmartModel, Budget: 2 * market.Dollar, TokenPrice: 15 * market.Dollar, Timeout: market.Duration(time.Minute)}
	notSetUp := func(format string, args ...any) (Model, error) {
		return Model{}, fault.New(fault.NotSetUp, format, args...).WithHint(
			"Put smartModel in %s, and either set OPENROUTER_API_KEY, or put an OpenAI-compatible smartBaseUrl there and set SF_MODEL_KEY.", c.Path())
	}
	address, routerKey := c.SmartBaseURL, c.env("OPENROUTER_API_KEY")
	if address == "" && routerKey != "" {
		address = "https://" + openRouterHost + "/api/v1"
	}
	if address == "" || m.Name == "" {
		return notSetUp("no model is set up")
	}
	var err error
	if m.BaseURL, err = checkURL(address, "http"); err != nil {
		return notSetUp("smartBaseUrl %w", err)
	}
	// Neither key goes to a service that it was not meant for.
	endpoint, _ := url.Parse(m.BaseURL) // it has just been checked
	local := isLoopback(endpoint.Hostname())
	switch key := c.env("SF_MODEL_KEY"); {
	case c.SmartBaseURL == "":
		m.Key = signer.NewSecret(routerKey)
	case local || strings.EqualFold(endpoint.Hostname(), openRouterHost):
		m.Key = signer.NewSecret(cmp.Or(key, routerKey))
	default:
		m.Key = signer.NewSecret(key)
	}
	switch {
	case m.Key.Reveal() == "" && !local:
		return notSetUp("SF_MODEL_KEY is not set")
	case !decodes(c.SmartBudget, &m.Budget) || m.Budget < 0:
		return notSetUp("smartBudgetUsd must be a number of dollars")
	case !decodes(c.SmartTokenPrice, &m.TokenPrice) || m.TokenPrice < 0:
		return notSetUp("smartUsdPerMillionTokens must be a number of dollars")
	case !decodes(c.SmartTimeout, &m.Timeout) || m.Timeout <= 0:
		return notSetUp(`smartTimeout must be a duration such as "60s"`)
	}
	return m, nil
}

// decodes leaves the default where nothing is written.
func decodes[T any](written json.RawMessage, setting *T) bool {
	return written == nil || json.Unmarshal(written, setting) == nil
}
