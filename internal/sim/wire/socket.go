package wire

import (
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"github.com/sf-engine/sf/internal/sim/fault"
)

const (
	// outboxFrames is how far a reader may fall behind before it is cut off.
	outboxFrames = 1 << 14
	// writeTimeout cuts off a reader that takes nothing at all.
	writeTimeout = 15 * time.Second
)

// Manners are how a venue treats its sockets.
type Manners struct {
	// SlowCode and SlowReason close the socket of a reader that has fallen behind.
	SlowCode   int
	SlowReason string
	// PingAfter, if set, is the silence after which the server sends a Ping.
	PingAfter time.Duration
}

// Session is a venue's side of one socket. Its methods run with the world to themselves.
type Session interface {
	Receive(frame []byte)
	End()
}

// Socket is a WebSocket whose writes never wait for the reader.
type Socket struct {
	// Frozen makes Send discard its frames.
	Frozen bool

	conn    *websocket.Conn
	manners Manners
	outbox  chan []byte
	slow    chan struct{}
	cutOff  bool
}

// Send queues a frame of data.
func (s *Socket) Send(frame []byte) {
	if !s.Frozen {
		s.SendAlways(frame)
	}
}

// SendAlways queues a frame even on a frozen socket.
func (s *Socket) SendAlways(frame []byte) {
	if s.cutOff {
		return
	}
	select {
	case s.outbox <- frame:
	default:
		s.cutOff = true
		close(s.slow)
	}
}

// Drop closes the connection without a word.
func (s *Socket) Drop() { _ = s.conn.NetConn().Close() } // closing twice is harmless

func (s *Socket) write(done <-chan struct{}) {
	defer s.Drop()
	for err := error(nil); err == nil; {
		var silence <-chan time.Time
		if s.manners.PingAfter > 0 {
			silence = time.After(s.manners.PingAfter)
		}
		select {
		case frame := <-s.outbox:
			err = s.writeFrame(websocket.TextMessage, frame)
		case <-silence:
			err = s.writeFrame(websocket.PingMessage, []byte("heartbeat"))
		case <-s.slow:
			farewell := websocket.FormatCloseMessage(s.manners.SlowCode, s.manners.SlowReason)
			_ = s.writeFrame(websocket.CloseMessage, farewell) // the socket closes either way
			return
		case <-done:
			return
		}
	}
}

func (s *Socket) writeFrame(kind int, frame []byte) error {
	if err := s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	return s.conn.WriteMessage(kind, frame)
}

// ServeSocket upgrades the requests that admit does not refuse, and runs a session on each.
func (h *Host) ServeSocket(manners Manners, admit func(*http.Request) *Reply, begin func(*Socket) Session) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var refusal *Reply
		h.World.Do(func() {
			w.Header().Set("Date", h.Now().Format(http.TimeFormat))
			if h.closed || h.Faults.Take(fault.RefuseConnect) {
				refusal = &h.tooMany
			} else if refusal = admit(r); refusal == nil {
				h.serving.Add(1)
			}
		})
		if refusal != nil {
			http.Error(w, string(JSON(refusal.Body)), refusal.Status)
			return
		}
		defer h.serving.Done()
		conn, err := new(websocket.Upgrader).Upgrade(w, r, w.Header())
		if err != nil {
			return // Upgrade has answered
		}
		conn.SetReadLimit(maxMessage)
		h.run(&Socket{conn: conn, manners: manners, outbox: make(chan []byte, outboxFrames), slow: make(chan struct{})}, begin)
	})
}

func (h *Host) run(s *Socket, begin func(*Socket) Session) {
	var session Session
	h.World.Do(func() {
		h.sockets[s], session = true, begin(s)
		if h.closed {
			s.Drop()
		}
	})
	done := make(chan struct{})
	h.serving.Go(func() { s.write(done) })
	defer h.World.Do(func() {
		close(done)
		delete(h.sockets, s)
		session.End()
	})
	for {
		_, frame, err := s.conn.ReadMessage()
		if err != nil {
			return
		}
		h.World.Do(func() { session.Receive(frame) })
	}
}

// Sockets counts the open WebSockets.
func (h *Host) Sockets() int { return len(h.sockets) }

// Disconnect drops every socket.
func (h *Host) Disconnect() {
	for s := range h.sockets {
		s.Drop()
	}
}

// Close drops every socket and waits for its goroutines. It is called from outside the world.
func (h *Host) Close() {
	h.World.Do(func() {
		h.closed = true
		h.Disconnect()
	})
	h.serving.Wait()
}
