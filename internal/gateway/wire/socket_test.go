package wire

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"

	"github.com/sf-engine/sf/internal/must"
)

func TestAWriteThatMustWaitGivesUp(t *testing.T) {
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	near := newSocket(must.Get(net.Dial("tcp", listener.Addr().String())))
	far := must.Get(listener.Accept())
	defer far.Close()

	request := []byte("GET /")
	if allocations := testing.AllocsPerRun(1, func() { must.Get(near.Write(request)) }); allocations != 0 {
		t.Errorf("a write made %v allocations", allocations)
	}
	flood := bytes.Repeat([]byte("0123456"), 8<<20) // more than the system holds for a peer that is not reading
	taken, err := near.Write(flood)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("wrote %d bytes, and got %v", taken, err)
	}
	near.Close()
	if got := must.Get(io.ReadAll(far)); !bytes.Equal(got, append([]byte("GET /GET /"), flood[:taken]...)) {
		t.Errorf("the peer read %d bytes, which are not the %d that were written", len(got), 2*len(request)+taken)
	}
}
