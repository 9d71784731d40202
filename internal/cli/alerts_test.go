package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestAlertScripts gives each script a receiver at $RECEIVER, which also stands for
// Telegram. `eventually REGEXP cat received` waits for a line of path and body.
func TestAlertScripts(t *testing.T) {
	params := scriptParams(t, "testdata/alerts")
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		received, err := os.Create(filepath.Join(env.WorkDir, "received"))
		if err != nil {
			return err
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/dead" {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(received, "%s %s\n", r.URL.Path, body)
		}))
		env.Defer(func() {
			server.Close()
			received.Close()
		})
		env.Setenv("RECEIVER", server.URL)
		env.Setenv("TELEGRAM_API_URL", server.URL)
		return setUp(env)
	}
	testscript.Run(t, params)
}
