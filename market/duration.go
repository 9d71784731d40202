package market

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration is a time.Duration that reads and writes as "1m30s" in JSON.
type Duration time.Duration

// Std converts d to a time.Duration.
func (d Duration) Std() time.Duration { return time.Duration(d) }

func (d Duration) String() string { return d.Std().String() }

// MarshalText writes d as time.Duration prints.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what time.ParseDuration does, or a whole number of days: "7d".
func (d *Duration) UnmarshalText(text []byte) error {
	spelled := string(text)
	if number, inDays := strings.CutSuffix(spelled, "d"); inDays {
		if days, err := strconv.ParseInt(number, 10, 32); err == nil {
			spelled = strconv.FormatInt(24*days, 10) + "h"
		}
	}
	std, err := time.ParseDuration(spelled)
	if *d = Duration(std); err != nil {
		return fmt.Errorf("%.40q is not a duration; write it like 500ms, 90s, 6h or 7d", text)
	}
	return nil
}
