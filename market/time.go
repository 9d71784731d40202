package market

import (
	"math"
	"time"
)

// Time is an instant in Unix nanoseconds. It is one word where time.Time is
// three, which matters on the path of a tick. Zero means not set.
type Time int64

// Never is later than any other time.
const Never Time = math.MaxInt64

// At converts t. The zero time.Time becomes zero, and a date too distant to
// represent becomes Never.
func At(t time.Time) Time {
	switch {
	case t.Unix() <= 0:
		return 0
	case t.After(Never.Std()):
		return Never
	}
	return Time(t.UnixNano())
}

// Std converts t to a time.Time in UTC.
func (t Time) Std() time.Time { return time.Unix(0, int64(t)).UTC() }

// Add is t moved by d, and at most Never.
func (t Time) Add(d time.Duration) Time {
	if d > 0 && t > Never-Time(d) {
		return Never
	}
	return t + Time(d)
}

// Sub is the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

func (t Time) String() string { return t.Std().Format(time.RFC3339) }

// MarshalJSON writes RFC 3339, or null when t is not set.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return t.Std().MarshalJSON()
}

// UnmarshalJSON reads RFC 3339 or null.
func (t *Time) UnmarshalJSON(text []byte) error {
	var std time.Time
	err := std.UnmarshalJSON(text)
	*t = At(std)
	return err
}
