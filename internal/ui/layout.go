package ui

import (
	"slices"
	"strings"

	"github.com/sf-engine/sf/internal/status"
)

// scene is all that one picture is drawn from.
type scene struct {
	status.Screen
	ticksPerSecond int64
	failure        error // of the latest fetch
	controls
	trends
}

// panel is a part of the picture.
type panel interface {
	// height is the most lines that it has a use for.
	height() int
	// draw returns at most height lines, of at most width columns.
	draw(width, height int) []string
}

// row is panels side by side, in equal widths.
type row []panel

const gutter = 2

func (r row) height() (most int) {
	for _, p := range r {
		most = max(most, p.height())
	}
	return most
}

func (r row) draw(width, height int) []string {
	lines := make([]string, height)
	for i, p := range r {
		from, to := (width+gutter)*i/len(r), (width+gutter)*(i+1)/len(r)-gutter
		for y, line := range p.draw(max(to-from, 0), height) {
			lines[y] = fit(lines[y], from) + line
		}
	}
	return lines
}

// render draws the header, then the ladders, then the tables in what the footer leaves.
func (s *scene) render(width, height int) string {
	if width <= 0 || height <= 0 {
		return ""
	}
	lines := s.header(width, height)
	ladders, shown := s.ladders(width, height-len(lines))
	lines = append(lines, ladders...)
	news := []panel{row{s.edgeTable(), s.fillTable()}}
	if width < 2*narrowestLadder+gutter {
		news = []panel{s.edgeTable(), s.fillTable()}
	}
	tables := slices.Concat([]panel{s.quoteTable(shown), s.intentTable()}, news, []panel{s.eventTable()})
	lines = append(lines, stack(tables, width, height-1-len(lines))...)
	lines = append(lines, make([]string, height)...)[:height]
	lines[height-1] = s.footer(width)
	for i, line := range lines {
		lines[i] = fit(line, width)
	}
	return strings.Join(lines, "\n")
}

// stack draws panels one under another, with blank lines between them if each
// can still show a few rows.
func stack(panels []panel, width, height int) (lines []string) {
	const comfortable = 4
	panels = slices.DeleteFunc(panels, func(p panel) bool { return p.height() == 0 })
	gap := 0
	if height >= (comfortable+1)*len(panels) {
		gap = 1
	}
	for i, share := range shares(panels, height-gap*len(panels)) {
		lines = append(lines, make([]string, gap)...)
		lines = append(lines, panels[i].draw(width, share)...)
	}
	return lines
}

// shares deals lines out in turn to the panels that can use them. A panel gets a
// heading and a row, or nothing.
func shares(panels []panel, lines int) []int {
	shares := make([]int, len(panels))
	for dealt := true; dealt; {
		dealt = false
		for i, p := range panels {
			if more := max(1, 2-shares[i]); shares[i] < p.height() && more <= lines {
				shares[i], lines, dealt = shares[i]+more, lines-more, true
			}
		}
	}
	return shares
}
