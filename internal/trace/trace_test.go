package trace

import (
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"sf buy KX-1 5 --price 42":                                   "sf buy KX-1 5 --price 42",
		"sf setup --polymarket-key 0xabc --enable-trading":           "sf setup --polymarket-key [redacted] --enable-trading",
		"sf setup --kalshi-key=-----BEGIN KEY\nabc":                  "sf setup --kalshi-key=[redacted]",
		"sf setup --encrypt-wallet-key --check":                      "sf setup --encrypt-wallet-key --check",
		"sf webhooks add https://me:pw@hooks.test/T0/x?k=v":          "sf webhooks add https://hooks.test/[redacted]",
		"sf webhooks add https://me:pw@hooks.test":                   "sf webhooks add https://hooks.test/[redacted]",
		"sf webhooks add HTTPS://hooks.test/T0":                      "sf webhooks add HTTPS://hooks.test/[redacted]",
		"sf webhooks add --json hooks.test:8/T0":                     "sf webhooks add --json [redacted]",
		"sf setup --polymarket-wallet 0x" + strings.Repeat("ab", 32): "sf setup --polymarket-wallet [redacted]",
		"signed with whsec_abc":                                      "signed with [redacted]",
	} {
		if got := Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}
