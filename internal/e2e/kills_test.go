package e2e

import (
	"context"
	"fmt"
	"syscall"
	"testing"
	"time"
)

func TestRandomKillsLoseAndDoubleNothing(t *testing.T) {
	slow(t)
	homes, rounds := scale(1, 8), scale(2, 25)
	for seed := range uint64(homes) {
		parallel(t, fmt.Sprint("seed-", seed), false, func(t *testing.T) {
			b := newBusy(t, seed, quotedMarket)
			for range rounds {
				b.startBoth()
				b.tradeUntilKilled()
				b.killWhileRecovering()
			}
			b.startBoth()
			b.windDown()
		})
	}
}

func (b *busy) moment(within time.Duration) time.Duration {
	return time.Duration(b.random.Int64N(int64(within)))
}

// tradeUntilKilled kills the daemon at a random moment, whatever command is then under
// way. Mostly it has recovered and is quoting by then, and otherwise it is still recovering.
func (b *busy) tradeUntilKilled() {
	const mostCommands = 24
	if b.random.IntN(4) > 0 {
		b.awaitQuotes()
	}
	pid, killed := b.daemon, make(chan error, 1)
	time.AfterFunc(b.moment(3*time.Second), func() { killed <- syscall.Kill(pid, syscall.SIGKILL) })
	for i := 0; i < mostCommands && len(killed) == 0; i++ {
		if i%4 == 1 {
			b.strike(replyFaults)
		}
		b.trade()
		time.Sleep(b.moment(200 * time.Millisecond)) // so that commands last until the kill
	}
	b.daemon = 0
	b.check(<-killed)
}

// killWhileRecovering now and then kills a daemon as it starts.
func (b *busy) killWhileRecovering() {
	if b.random.IntN(3) == 0 {
		ctx, cancel := context.WithTimeout(context.Background(), b.moment(time.Second))
		defer cancel()
		_ = b.command(ctx, "quoteengine", "start").Run() // it is killed
	}
}
