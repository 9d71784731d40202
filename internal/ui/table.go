package ui

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/sf-engine/sf/internal/text"
)

type cell struct {
	words string
	style style
}

func (c cell) String() string { return c.style.paint(c.words) }

// column is a heading. Figures are set to the right and never cut; prose is set
// to the left, and may be cut down to least columns.
type column struct {
	title string
	least int // zero for figures
}

// table is a panel whose first column's heading is its title. When it is narrow
// its prose is cut, and then its last columns go.
type table struct {
	columns []column
	rows    [][]cell
	// empty stands in for the rows; without it an empty table takes no room.
	empty string
	// counted tables say how many rows did not fit.
	counted bool
	// unlisted is how many more there are than rows.
	unlisted int
	// reach is how far down it must scroll, in rows, for the selection to show.
	reach int
}

const pointer = "▸ "

func pointedAt(c cell) cell { return cell{pointer + c.words, badge} }

// selectLast marks the row that was added last.
func (t *table) selectLast() {
	t.reach = len(t.rows)
	t.rows[t.reach-1][0] = pointedAt(t.rows[t.reach-1][0])
}

const columnGap = 2

func (t table) height() int {
	if len(t.rows) == 0 && t.empty == "" {
		return 0
	}
	return 1 + max(len(t.rows), 1)
}

func (t table) draw(width, height int) []string {
	if height < 2 {
		return nil
	}
	titles := make([]cell, len(t.columns))
	for i, c := range t.columns {
		titles[i] = cell{c.title, caption}
	}
	titles[0].style = heading
	rows := t.rows[max(0, t.reach-(height-1)):]
	rows = rows[:min(len(rows), height-1)]
	if all := len(t.rows) + t.unlisted; t.counted && len(rows) < all {
		titles[0].words += fmt.Sprintf(" %d of %d", len(rows), all)
	}
	widths := t.widths(append([][]cell{titles}, rows...), width)
	lines := []string{t.line(titles, widths, width, caption)}
	for _, cells := range rows {
		lines = append(lines, t.line(cells, widths, width, plain))
	}
	if len(rows) == 0 {
		lines = append(lines, fit(faint.paint(t.empty), width))
	}
	return lines
}

// widths has an entry for each column that is shown.
func (t table) widths(rows [][]cell, room int) []int {
	wanted := make([]int, len(t.columns))
	for _, cells := range rows {
		for i, c := range cells {
			wanted[i] = max(wanted[i], ansi.StringWidth(text.Clean(c.words)))
		}
	}
	var widths []int
	for i, c := range t.columns {
		least := wanted[i]
		if c.least > 0 {
			least = min(least, c.least)
		}
		if i > 0 && least > room {
			break
		}
		widths, room = append(widths, least), room-least-columnGap
	}
	for room += columnGap; room > 0 && !slices.Equal(widths, wanted[:len(widths)]); {
		for i := range widths {
			if room > 0 && widths[i] < wanted[i] {
				widths[i], room = widths[i]+1, room-1
			}
		}
	}
	return widths
}

func (t table) line(cells []cell, widths []int, width int, padding style) string {
	line, owed := "", 0
	for i, columns := range widths {
		shown := cell{text.Cut(cells[i].words, columns), cells[i].style}
		before, after := columns-ansi.StringWidth(shown.words), 0
		if t.columns[i].least > 0 {
			before, after = after, before
		}
		line += padding.paint(spaces(owed+before)) + shown.String()
		owed = after + columnGap
	}
	return fit(line+padding.paint(spaces(width-ansi.StringWidth(line))), width)
}
