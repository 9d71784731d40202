package daemon

import "testing"

func TestPortIsOnLoopbackUnlessAHostIsNamed(t *testing.T) {
	for given, want := range map[string]string{
		"9464": "127.0.0.1:9464", ":9464": "127.0.0.1:9464", "[::1]:9464": "[::1]:9464", "0.0.0.0:9464": "0.0.0.0:9464",
		"http": "", "0.0.0.0": "", "70000": "", "localhost:": "",
	} {
		if got, err := (Port{Address: given}).resolve(); got != want || (err == nil) != (want != "") {
			t.Errorf("%q is %q (%v), want %q", given, got, err, want)
		}
	}
	if got, err := (Port{Address: "0.0.0.0:9464", LoopbackOnly: true}).resolve(); err == nil {
		t.Errorf("%s was accepted", got)
	}
}
