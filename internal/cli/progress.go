package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"github.com/sf-engine/sf/internal/text"
)

// progress tells standard error how long work is going: on a terminal in one line
// that is rewritten, elsewhere in a line now and then. Quick work shows nothing.
type progress struct {
	out      io.Writer
	terminal bool
	every    time.Duration
	last     time.Time
}

func (in *invocation) newProgress() *progress {
	p := &progress{out: in.stderr, terminal: isTerminal(in.stderr), every: 10 * time.Second, last: time.Now()}
	if p.terminal {
		p.every = 200 * time.Millisecond
	}
	return p
}

// show calls describe only if a line is due.
func (p *progress) show(describe func() string) {
	if time.Since(p.last) < p.every {
		return
	}
	if p.last = time.Now(); p.terminal {
		fmt.Fprint(p.out, "\r"+describe()+ansi.EraseLineRight)
	} else {
		fmt.Fprintln(p.out, describe())
	}
}

// note writes a line that stays.
func (p *progress) note(line string) {
	p.clear()
	fmt.Fprintln(p.out, text.Clean(line))
}

func (p *progress) clear() {
	if p.terminal {
		fmt.Fprint(p.out, "\r"+ansi.EraseLineRight)
	}
}

// counted spells "1 frame" or "1,200 frames".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
