package venues

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/signer"
)

const (
	maxKeyFile = 64 << 10 // the rest of a longer file is not read

	kalshiKeyHint = "Create an API key at kalshi.com, under Account & security, and save its private key file. " +
		"Then run `sf setup`, or set KALSHI_API_KEY_ID and KALSHI_PRIVATE_KEY_PATH."
)

// hasKalshiKey is true for half a key too, which is a mistake to report.
func (v *Venues) hasKalshiKey() bool {
	return v.cfg.KalshiKeyID != "" || v.cfg.KalshiPrivateKeyPath != ""
}

func (v *Venues) loadKalshiKey() (*signer.Kalshi, error) {
	path := v.cfg.KalshiPrivateKeyPath
	switch {
	case !v.hasKalshiKey():
		return nil, fault.New(fault.NotSetUp, "Kalshi streams market data only with an API key, and none is set up").
			WithHint("%s `sf book` and `sf scan` work without one.", kalshiKeyHint)
	case path == "":
		return nil, fault.New(fault.NotSetUp, "a Kalshi key id is set, but not the path of its private key").WithHint(kalshiKeyHint)
	}
	text, err := readKeyFile(path)
	if err != nil {
		return nil, fault.New(fault.NotSetUp, "cannot read the Kalshi private key: %w", err).WithHint(kalshiKeyHint)
	}
	defer clear(text)
	key, err := signer.ParseKalshiKey(v.cfg.KalshiKeyID, text)
	if err != nil {
		return nil, fault.New(fault.NotSetUp, "cannot use the Kalshi key in %s: %w", path, err).WithHint(kalshiKeyHint)
	}
	return key, nil
}

func readKeyFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxKeyFile))
}

func (v *Venues) signKalshi(method, path string) (http.Header, error) {
	key, err := v.kalshiKey()
	if err != nil {
		return nil, err
	}
	return key.Headers(v.kalshiTime(), method, path)
}

// kalshiTime is the time by Kalshi's clock, which is measured at most once a minute.
// If that fails, so will the request, and with a better error.
func (v *Venues) kalshiTime() time.Time {
	v.kalshiMeasuring.Do(func() {
		if probe, err := url.Parse(v.cfg.Endpoints.KalshiREST + "/exchange/status"); err == nil {
			_ = v.kalshiClock.Measure(context.Background(), probe)
		}
	})
	return v.kalshiClock.Now()
}
