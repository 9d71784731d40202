package feeds_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/internal/feedtest"
)

// reporting makes a socket that passes on its frames and the reasons it closes.
func reporting(url string, dial feeds.Dial) (*feeds.Socket, chan string) {
	events := make(chan string, 100)
	return feeds.NewSocket(feeds.SocketConfig{
		URL: url, Dial: dial, OnOpen: func() {}, OnBeat: func() {},
		OnFrame: func(frame []byte) bool { events <- string(frame); return true },
		OnClose: func(reason error) { events <- reason.Error() },
	}), events
}

func TestSocketSaysWhyItClosed(t *testing.T) {
	type setup = func(*feedtest.Server, *feeds.Socket, chan string)
	refuse := func(status int) setup {
		return func(server *feedtest.Server, _ *feeds.Socket, events chan string) {
			server.Refuse(status)
			server.Last().Close(websocket.CloseNormalClosure, "")
			<-events
		}
	}
	for want, provoke := range map[string]setup{
		"credentials (HTTP 401)": refuse(http.StatusUnauthorized),
		"connection (HTTP 307)":  refuse(http.StatusTemporaryRedirect),
		"more than 16 MiB": func(server *feedtest.Server, _ *feeds.Socket, _ chan string) {
			server.Last().Send("%s", make([]byte, feeds.MaxFrame+1))
		},
		"is not reading": func(_ *feedtest.Server, socket *feeds.Socket, events chan string) {
			for len(events) == 0 {
				socket.Send([]byte("{}"))
			}
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := feedtest.NewServer(t)
			cfg := server.Config(nil)
			socket, events := reporting(cfg.URL, cfg.Dial)
			feedtest.Run(t, socket.Run)
			provoke(server, socket, events)
			if got := <-events; !strings.Contains(got, want) {
				t.Errorf("got %.100q, want %q", got, want)
			}
		})
	}
}

func TestSocketLivesOnlyWhilePingsAreAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := feedtest.NewServer(t)
		cfg := server.Config(nil)
		socket, events := reporting(cfg.URL, cfg.Dial)
		feedtest.Run(t, socket.Run)
		if feedtest.Pass(5 * time.Minute); len(events) != 0 || server.Last().Pings() != 30 {
			t.Fatalf("%d events and %d pings", len(events), server.Last().Pings())
		}
		server.Last().Mute()
		start := time.Now()
		if got := <-events; !strings.Contains(got, "silent") || time.Since(start) > 31*time.Second {
			t.Errorf("%q after %s", got, time.Since(start))
		}
	})
}

func TestSocketOverTCP(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			defer conn.Close()
			for kind, message, err := conn.ReadMessage(); err == nil && conn.WriteMessage(kind, message) == nil; {
				kind, message, err = conn.ReadMessage()
			}
		}
	})
	plain, untrusted := httptest.NewServer(echo), httptest.NewTLSServer(echo)
	defer plain.Close()
	defer untrusted.Close()

	for url, want := range map[string]string{plain.URL: "sent on a beat", untrusted.URL: "certificate"} {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		var socket *feeds.Socket
		var got string
		socket = feeds.NewSocket(feeds.SocketConfig{
			URL: "ws" + strings.TrimPrefix(url, "http"), OnOpen: func() {},
			OnBeat:  func() { socket.Send([]byte("sent on a beat")) },
			OnFrame: func(frame []byte) bool { got = string(frame); stop(); return true },
			OnClose: func(reason error) { got = reason.Error(); stop() },
		})
		if socket.Run(ctx); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
