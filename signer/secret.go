// Package signer signs requests on the trader's own machine, and keeps what it
// signs with out of everything that can be printed.
package signer

import (
	"fmt"
	"io"
)

const redacted = "[redacted]"

// Secret is text that must not be shown. It prints, logs and marshals as
// "[redacted]". The zero value is the empty secret.
type Secret struct {
	// Reflection cannot see into a closure. That covers a Secret in an
	// unexported field, where fmt does not call its methods.
	reveal func() string
}

// NewSecret hides text.
func NewSecret(text string) Secret { return Secret{func() string { return text }} }

// Reveal returns the text, for the one place that must send it.
func (s Secret) Reveal() string {
	if s.reveal == nil {
		return ""
	}
	return s.reveal()
}

// Format writes the placeholder, whatever the verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// MarshalText returns the placeholder, to JSON and slog among others.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }
