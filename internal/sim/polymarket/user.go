package polymarket

import (
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

// user is one connection to the user channel.
type user struct {
	venue   *Venue
	socket  *wire.Socket
	key     *apiKey
	markets map[string]bool // nil for the whole account
}

func (v *Venue) beginUser(socket *wire.Socket) wire.Session {
	u := &user{venue: v, socket: socket}
	v.users[u] = true
	return u
}

func (u *user) End() { delete(u.venue.users, u) }

// Receive acknowledges nothing, and answers bad credentials by hanging up.
func (u *user) Receive(text []byte) {
	var request struct {
		Auth      credentials `json:"auth"`
		Operation string      `json:"operation"`
		Markets   []string    `json:"markets"`
	}
	if !command(u.socket, text, &request) {
		return
	}
	if u.key == nil {
		if u.key = u.venue.findKey(func(k *apiKey) bool { return k.credentials == request.Auth }); u.key == nil {
			u.socket.Drop()
		}
	}
	for _, condition := range request.Markets {
		if u.markets == nil {
			u.markets = map[string]bool{}
		}
		u.markets[condition] = request.Operation != "unsubscribe"
	}
}

// tell sends a private event to the connections of one API key.
func (v *Venue) tell(key *apiKey, m *market, event any) {
	for u := range v.users {
		if u.key == key && (u.markets == nil || u.markets[m.ID]) && !v.Faults.Active(fault.MutePrivate) {
			u.socket.Send(wire.JSON(event))
		}
	}
}
