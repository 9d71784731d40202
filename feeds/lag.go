package feeds

import (
	"time"

	"github.com/sf-engine/sf/market"
)

const (
	lagLimit     = 3 * time.Second
	lagRecovered = time.Second
	lagPatience  = 30 * time.Second // of lag, before a new connection is tried
	lagSilence   = 5 * time.Second  // after which no message will show a recovery
	// The baseline rises by one part in this many, to follow drifting clocks.
	baselineCreep = 1000
)

// lagMeter measures how late a connection's messages are. It compares the time
// from the venue's stamp to arrival with the least ever seen, so that skew
// between the two clocks cancels.
type lagMeter struct {
	baseline time.Duration
	last     market.Time   // when the latest message arrived
	lag      time.Duration // of that message; negative if it beat the baseline
	since    market.Time   // when the connection began to lag, or zero
	setting  market.Time   // of our clock, when the baseline was begun
}

// observe takes a message's stamp in Unix milliseconds, and reports whether
// the connection has begun or ceased to lag. No lone message, however old or
// far in the future, starts a lag.
func (m *lagMeter) observe(received market.Time, stamp int64) (changed bool) {
	if stamp <= 0 || stamp > int64(market.Never)/int64(time.Millisecond) {
		return false
	}
	offset := received.Sub(market.Time(stamp * int64(time.Millisecond)))
	if m.last == 0 {
		m.baseline, m.last = offset, received
	}
	previous := m.lag
	m.baseline += max(received.Sub(m.last), 0) / baselineCreep
	m.last, m.lag = received, offset-m.baseline
	switch {
	case m.lag < -lagRecovered && previous >= -lagRecovered:
		return false // too good to believe until another agrees
	case m.lag < -lagRecovered:
		m.baseline += max(m.lag, previous)
		m.lag = 0
	case m.lag < 0:
		m.baseline = offset
	}
	switch {
	case m.since == 0 && min(m.lag, previous) > lagLimit:
		m.since = received
	case m.since != 0 && m.lag < lagRecovered:
		m.since = 0
	default:
		return false
	}
	return true
}

// hopeless reports whether waiting for the connection to catch up is no use.
func (m *lagMeter) hopeless(now market.Time) bool {
	return m.since != 0 && (now.Sub(m.since) > lagPatience || now.Sub(m.last) > lagSilence)
}

// restart is for a new connection. The baseline stays, or one that is late from its
// first message would look punctual, unless our clock has jumped ahead of it.
func (m *lagMeter) restart(clock *Clock) {
	if m.lag, m.since = 0, 0; clock.setting().Sub(m.setting) > lagRecovered {
		*m = lagMeter{}
	}
	if m.last == 0 || clock.setting() < m.setting {
		m.setting = clock.setting()
	}
}
