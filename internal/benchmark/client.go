package benchmark

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"sync"

	"github.com/sf-engine/sf/market"
)

// Each client runs in a process of its own, so that it shares neither scheduler
// nor heap with the venue or with its rivals. It reads a job and then requests from
// its standard input, and answers each on its standard output.

// ClientFlag is the flag with which a program that calls Run is started again, and
// on which it must call Serve.
const ClientFlag = "as-bench-client"

type role string

const (
	asDaemon   role = "sf"
	asBaseline role = "baseline"
	asFloor    role = "floor"
)

// job is all that a client knows. It takes nothing from the user's environment.
type job struct {
	Role        role
	Env         map[string]string
	Certificate []byte
	FeedURL     string
	Markets     []*market.Market
	Cancels     bool // it keeps a quote in each market, rather than an intent
	Watches     bool // it keeps edges and intents that never fire
}

// request asks a client to be ready for the next trigger in a market, if one is
// given, and otherwise for its figures.
type request struct{ Market *int }

type reply struct {
	// Mark is in the body of the request that the trigger will provoke.
	Mark    string
	Figures daemonFigures
}

// Serve is a client's process. It returns when in ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	var j job
	if err := requests.Decode(&j); err != nil {
		return fmt.Errorf("--%s is for the benchmark's own use: %w", ClientFlag, err)
	}
	answer, stop, err := j.start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	for r := (reply{}); replies.Encode(r) == nil; {
		var next request
		if requests.Decode(&next) != nil {
			break
		}
		if r, err = answer(ctx, next); err != nil {
			return err
		}
	}
	return nil
}

type answerer func(context.Context, request) (reply, error)

func (j *job) start(ctx context.Context) (answerer, func() error, error) {
	certificate, err := x509.ParseCertificate(j.Certificate)
	if err != nil {
		return nil, nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	x509.SetFallbackRoots(roots)
	if j.Role == asDaemon {
		return startDaemon(ctx, j)
	}
	return startRival(ctx, j)
}

// client is the venue's hold on a client's process.
type client struct {
	*front
	process  *exec.Cmd
	input    io.Closer
	mu       sync.Mutex
	requests *json.Encoder
	replies  *json.Decoder
	errors   bytes.Buffer
}

// startClient takes the front over.
func startClient(ctx context.Context, j job, f *front) (*client, error) {
	c := &client{front: f}
	j.Env, j.Certificate, j.FeedURL = maps.Clone(j.Env), f.server.Certificate().Raw, f.feedURL()
	j.Env["SF_VENUE_URL"] = f.server.URL
	if err := c.launch(ctx); err != nil {
		f.close()
		return nil, err
	}
	if err := errors.Join(c.requests.Encode(j), c.replies.Decode(new(reply))); err != nil {
		return nil, fmt.Errorf("the %s client did not start: %w", j.Role, errors.Join(err, c.stop()))
	}
	return c, nil
}

func (c *client) launch(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	c.process = exec.CommandContext(ctx, self, "bench", "--"+ClientFlag)
	// The front's certificate is then the only one that the process trusts.
	c.process.Env, c.process.Stderr = append(os.Environ(), "GODEBUG=x509usefallbackroots=1"), &c.errors
	input, inErr := c.process.StdinPipe()
	output, outErr := c.process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	c.input, c.requests, c.replies = input, json.NewEncoder(input), json.NewDecoder(output)
	return c.process.Start()
}

func (c *client) ask(q request) (r reply, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err = c.requests.Encode(q); err == nil {
		err = c.replies.Decode(&r)
	}
	return r, err
}

func (c *client) stop() error {
	defer c.close()
	c.input.Close()
	if err := c.process.Wait(); err != nil {
		return fmt.Errorf("%w: %.500s", err, c.errors.Bytes())
	}
	return nil
}
