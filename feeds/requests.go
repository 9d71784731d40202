package feeds

import (
	"fmt"
	"time"

	"github.com/sf-engine/sf/market"
)

const (
	snapshotTimeout = 10 * time.Second
	// Repeated requests for one market are spaced by a pause that doubles,
	// until the market has gone for pauseMemory without needing one.
	firstPause  = 500 * time.Millisecond
	maxPause    = 30 * time.Second
	pauseMemory = time.Minute
)

// Requests is what a connection must ask of the venue, in this order.
type Requests struct {
	Drop    []*Stream // unsubscribe
	Add     []*Stream // subscribe, which brings a snapshot
	Refresh []*Stream // already subscribed, but in need of a snapshot
}

// requests gathers what is due, and counts the snapshots that it asks for anew.
func (r *Roster) requests(now market.Time) (due Requests, resyncs int64) {
	due.Drop, r.dropped = r.dropped, nil
	for _, s := range r.streams {
		if !s.wantsSnapshot(now) {
			continue
		}
		if s.Synced && s.reseed != "" {
			r.Spoil(s, s.reseed)
		}
		switch {
		case !s.subscribed:
			due.Add = append(due.Add, s)
		case s.served && s.misses == 0:
			due.Refresh = append(due.Refresh, s)
		default: // the subscription itself is in doubt
			due.Drop, due.Add = append(due.Drop, s), append(due.Add, s)
		}
		if s.asked != 0 {
			resyncs++
		}
		s.ask(now)
	}
	return due, resyncs
}

func (s *Stream) wantsSnapshot(now market.Time) bool {
	needed := !s.subscribed || !s.Ended && (!s.Synced || s.reseed != "")
	return needed && s.deadline == 0 && now.Sub(s.asked) >= s.pause
}

func (s *Stream) ask(now market.Time) {
	switch {
	case s.asked == 0:
	case now.Sub(s.asked) > pauseMemory:
		s.pause = firstPause
	default:
		s.pause = min(max(2*s.pause, firstPause), maxPause)
	}
	s.subscribed, s.asked, s.deadline = true, now, now.Add(snapshotTimeout)
}

// expire gives up on snapshots that are overdue, and returns an error if the
// connection seems to be at fault: it serves no book at all, or has twice
// failed one that it used to serve. One dead market must not cost the others
// their connection.
func (r *Roster) expire(now market.Time) error {
	var overdue error
	var serving, relapsed bool
	for _, s := range r.streams {
		serving = serving || s.Synced && !s.Ended
		if s.deadline == 0 || now < s.deadline || s.Ended {
			continue
		}
		if overdue == nil {
			overdue = r.unanswered("sent no snapshot")
		}
		s.misses++
		relapsed = relapsed || s.served && s.misses > 1
		r.Spoil(s, overdue.Error())
	}
	if serving && !relapsed {
		return nil
	}
	return overdue
}

func (r *Roster) unanswered(what string) error {
	if r.Complaint != "" {
		return fmt.Errorf("the venue %s within %s (%s)", what, snapshotTimeout, r.Complaint)
	}
	return fmt.Errorf("the venue %s within %s", what, snapshotTimeout)
}

// disconnect spoils every book, and forgets all that belonged to the connection.
func (r *Roster) disconnect(reason string) {
	r.Unsubscribed()
	r.lagging, r.Complaint = "", ""
	for _, s := range r.streams {
		s.asked, s.pause = 0, 0
		r.Spoil(s, reason)
	}
}
