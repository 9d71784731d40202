package market

import (
	"fmt"
	"strconv"
)

// ID is our own name for an order, a quote or an intent. It prints as 16 hex
// digits, any unique prefix of which a user may type.
type ID uint64

func (id ID) String() string { return fmt.Sprintf("%016x", uint64(id)) }

// Short is enough of the id to tell it from others in a table.
func (id ID) Short() string { return id.String()[:8] }

// MarshalText writes the 16 hex digits.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads them.
func (id *ID) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 16, 64)
	*id = ID(n)
	return err
}
