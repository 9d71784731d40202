package benchmark

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"sync"

	"github.com/gorilla/websocket"

	"github.com/sf-engine/sf/market"
)

// startRival starts the baseline or the floor. If either fails later, it falls
// silent, and the venue says so.
func startRival(ctx context.Context, j *job) (answerer, func() error, error) {
	sign, err := newRequestSigner(j)
	if err != nil {
		return nil, nil, err
	}
	feed, response, err := websocket.DefaultDialer.DialContext(ctx, j.FeedURL, nil)
	if err != nil {
		return nil, nil, err
	}
	response.Body.Close()
	start := startBaseline
	if j.Role == asFloor {
		start = startFloor
	}
	onFrame, err := start(ctx, j, feed, sign)
	if err != nil {
		return nil, nil, err
	}
	var reading sync.WaitGroup
	reading.Go(func() { readFrames(feed, onFrame) })
	answer := func(_ context.Context, q request) (r reply, _ error) {
		if j.Role == asBaseline {
			r.Mark = wireName(j.Markets[*q.Market])
		}
		return r, nil
	}
	return answer, func() error { defer reading.Wait(); return feed.Close() }, nil
}

func readFrames(feed *websocket.Conn, onFrame func([]byte) error) {
	var frame bytes.Buffer
	for {
		_, message, err := feed.NextReader()
		if frame.Reset(); err == nil {
			_, err = frame.ReadFrom(message)
		}
		if err != nil || onFrame(frame.Bytes()) != nil {
			return
		}
	}
}

// startBaseline keeps books as the baseline for frames does. When an ask reaches
// the trigger it signs a request and sends it on a warm connection, with no
// risk check and nothing stored.
func startBaseline(ctx context.Context, j *job, feed *websocket.Conn, sign requestSigner) (func([]byte) error, error) {
	books := newFastjsonBooks(&workload{venue: j.Markets[0].Venue, markets: j.Markets, yesPriced: true})
	var subscribe subscription
	trees := make([]*treeBook[int64], len(j.Markets))
	for i, m := range j.Markets {
		subscribe.Assets, trees[i] = append(subscribe.Assets, wireName(m)), books.byName[wireName(m)]
	}
	fired := make([]bool, len(j.Markets))
	return func(frame []byte) error {
		books.decode(frame)
		for i, m := range j.Markets {
			best, _ := trees[i][market.Ask].Min()
			was := fired[i]
			if fired[i] = best.price == int64(triggerAsk.Cents()); fired[i] && !was {
				return send(ctx, sign, m)
			}
		}
		return nil
	}, feed.WriteJSON(subscribe)
}

var warmClient = &http.Client{Transport: &http.Transport{TLSClientConfig: unsplitTLS()}}

// unsplitTLS sends a request as one record from the start, as sf does.
func unsplitTLS() *tls.Config {
	return &tls.Config{MinVersion: tls.VersionTLS12, DynamicRecordSizingDisabled: true}
}

func send(ctx context.Context, sign requestSigner, m *market.Market) error {
	request, err := sign(ctx, m)
	if err != nil {
		return err
	}
	response, err := warmClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// startFloor decodes nothing, and answers any frame that has the trigger's price in
// it with the same bytes. No client that uses these libraries and waits for its
// socket can be faster.
func startFloor(ctx context.Context, j *job, _ *websocket.Conn, sign requestSigner) (func([]byte) error, error) {
	request, err := sign(ctx, j.Markets[0])
	if err != nil {
		return nil, err
	}
	var fixed bytes.Buffer
	if err := request.Write(&fixed); err != nil {
		return nil, err
	}
	conn, err := (&tls.Dialer{Config: unsplitTLS()}).DialContext(ctx, "tcp", request.Host)
	if err != nil {
		return nil, err
	}
	replies, trigger := bufio.NewReader(conn), newStream(j.Markets[0].Venue).price(triggerAsk).appendTo(nil)
	return func(frame []byte) error {
		if !bytes.Contains(frame, trigger) {
			return nil
		}
		if _, err := conn.Write(fixed.Bytes()); err != nil {
			return err
		}
		response, err := http.ReadResponse(replies, request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}, nil
}
