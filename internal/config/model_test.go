package config

import (
	"strings"
	"testing"
)

func TestAModelKeyGoesOnlyWhereItWasMeantTo(t *testing.T) {
	for _, c := range []struct{ baseURL, ownKey, routerKey, want string }{
		{"", "own", "", "no model is set up"},
		{"", "own", "router", "https://openrouter.ai/api/v1 router"},
		{"https://models.example/v1/", "own", "router", "https://models.example/v1 own"},
		{"https://models.example/v1", "", "router", "SF_MODEL_KEY is not set"},
		{"http://models.example/v1", "own", "", "unencrypted"},
		{"http://127.0.0.1:1/v1", "", "", "http://127.0.0.1:1/v1 "},
	} {
		env := map[string]string{"SF_MODEL_KEY": c.ownKey, "OPENROUTER_API_KEY": c.routerKey}
		cfg := &Config{SmartBaseURL: c.baseURL, SmartModel: "m", getenv: func(name string) string { return env[name] }}
		m, err := cfg.Model()
		if got := m.BaseURL + " " + m.Key.Reveal(); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
