package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// model [SETTINGS] starts a scripted model on loopback, and writes a config.json that
// points at it. Asked for the task NAME, it saves the request as NAME.asked and replies
// with the content of the file NAME, unless that is one of the words "slow", which waits
// for the caller to give up, and "refuse".
func scriptModel(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(".")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request struct {
			Format struct {
				Schema struct{ Name string } `json:"json_schema"`
			} `json:"response_format"`
		}
		_ = json.Unmarshal(body, &request)
		script := filepath.Join(dir, request.Format.Schema.Name)
		content, _ := os.ReadFile(script)
		_ = os.WriteFile(script+".asked", body, 0o600)
		quoted, _ := json.Marshal(string(content))
		message := `"content":` + string(quoted)
		switch string(content) {
		case "slow\n":
			<-r.Context().Done()
			return
		case "refuse\n":
			message = `"refusal":"I cannot help with that"`
		}
		fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{%s}}],"usage":{"total_tokens":1000}}`, message)
	}))
	ts.Defer(func() {
		server.CloseClientConnections()
		server.Close()
	})
	settings := fmt.Sprintf(`{"tradingEnabled":true,"smartBaseUrl":%q,"smartModel":"scripted"`, server.URL)
	for _, setting := range args {
		settings += "," + setting
	}
	ts.Check(os.MkdirAll(ts.Getenv("SF_HOME"), 0o700))
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("SF_HOME"), "config.json"), []byte(settings+"}"), 0o600))
}
