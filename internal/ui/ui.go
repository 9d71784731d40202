// Package ui is the live view of a running engine. What it draws is a pure
// function of the screens fetched, the keys pressed and the terminal's size.
package ui

import (
	"context"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/sf-engine/sf/internal/status"
)

// Options connects the view to a terminal and an engine.
type Options struct {
	Input  io.Reader
	Output io.Writer
	// Fetch is called about five times a second, never twice at once. While it
	// fails, the last screen stays up under the error.
	Fetch func(ctx context.Context) (status.Screen, error)
	// Act carries out a key, once it has been confirmed. Calls may overlap, so that
	// nothing delays a halt.
	Act     func(ctx context.Context, a Action) error
	NoColor bool
}

const (
	pollInterval = 200 * time.Millisecond
	// paintsPerSecond keeps the renderer's timer from taking time from the engine.
	paintsPerSecond = 15
	// rateSamples is how many polls the tick rate is measured over.
	rateSamples = 10
)

// Run shows the view until ctx ends or the user presses q or ctrl+c.
func Run(ctx context.Context, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	settings := []tea.ProgramOption{
		tea.WithInput(options.Input), tea.WithOutput(options.Output),
		tea.WithFPS(paintsPerSecond), tea.WithoutSignalHandler(),
	}
	if options.NoColor {
		settings = append(settings, tea.WithColorProfile(colorprofile.ASCII))
	}
	fetch := func() tea.Msg {
		screen, err := options.Fetch(ctx)
		return fetched{screen, err}
	}
	act := func(r *request) tea.Msg {
		if err := options.Act(context.WithoutCancel(ctx), r.Action); err != nil {
			return acted{err.Error(), bad}
		}
		return acted{r.done, good}
	}
	program := tea.NewProgram(&model{fetch: fetch, act: act, done: func() tea.Msg {
		<-ctx.Done()
		return tea.Quit()
	}}, settings...)
	_, err := program.Run()
	return err
}

type fetched struct {
	screen status.Screen
	err    error
}

// acted is the outcome of a request.
type acted cell

type model struct {
	act           func(*request) tea.Msg
	fetch, done   tea.Cmd
	scene         scene
	counts        []tickCount // the latest polls', oldest first
	width, height int
}

type tickCount struct {
	at    time.Time
	ticks int64
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.fetch, m.done) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		if key := msg.String(); key == "q" || key == "ctrl+c" {
			return m, tea.Quit
		}
		if r := m.scene.press(msg.String()); r != nil {
			m.scene.message = cell{"Working…", faint}
			return m, func() tea.Msg { return m.act(r) }
		}
	case acted:
		m.scene.message = cell(msg)
	case fetched:
		m.show(msg)
		return m, tea.Tick(pollInterval, func(time.Time) tea.Msg { return m.fetch() })
	}
	return m, nil
}

func (m *model) show(f fetched) {
	if m.scene.failure = f.err; f.err != nil {
		return
	}
	if m.scene.Screen = f.screen; f.screen.Runtime && !f.screen.Quoting {
		m.scene.Quotes = nil // they are only stored, and would take the intents' room
	}
	m.scene.sampleTrends()
	latest := tickCount{f.screen.Now.Std(), f.screen.Ticks}
	m.counts = append(m.counts[max(0, len(m.counts)-rateSamples):], latest)
	if elapsed := latest.at.Sub(m.counts[0].at).Milliseconds(); elapsed > 0 {
		m.scene.ticksPerSecond = max(0, latest.ticks-m.counts[0].ticks) * 1000 / elapsed
	}
}

func (m *model) View() tea.View {
	view := tea.NewView(m.scene.render(m.width, m.height))
	view.AltScreen = true
	return view
}
