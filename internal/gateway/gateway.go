// Package gateway is the contract between the core and a venue's order entry,
// and what the venues' gateways share.
package gateway

import (
	"context"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// Gateway trades on one live account. It holds no trading state and makes no
// decisions: budget, retries and recovery are the core's.
type Gateway interface {
	// Run keeps the private stream up, connections warm and signatures in stock
	// until ctx ends.
	Run(ctx context.Context)
	// Submit takes an action of any kind for a gateway but Reconcile. It is called
	// under the core's lock, so it only claims a connection or joins a queue, and
	// never calls the Host. If it returns a Flusher, the caller flushes it as soon
	// as it has let go of the lock.
	//
	// Every Prepare is answered by ReportSigned or ReportRefused, every Send by
	// exactly one outcome, and every Cancel by the order's end or ReportCancelFailed.
	Submit(a *engine.Action) Flusher
	// Statement reads the account. It may be called without Run.
	Statement(ctx context.Context, q *market.Inquiry) (*market.Statement, error)
	// Describe shows the request that would place r, without signing or sending it.
	// Its error is the reason that the gateway would refuse to prepare r.
	Describe(m *market.Market, r market.Request) (Request, error)
}

// Flusher finishes a Submit outside the lock: it writes a request, or wakes a worker.
type Flusher interface{ Flush() }

// Host is what a gateway tells and asks. Its methods take the core's lock.
type Host interface {
	Report(r *market.Report)
	// Stream says whether fills and order updates are being received. Run calls it
	// first with false and no reason, and then at every change.
	Stream(up bool, reason string)
	// Market is the terms of a market that the core knows, or nil.
	Market(id string) *market.Market
}

// Request is an HTTP request with its credentials and signatures left out.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Body   string `json:"body"`
}
