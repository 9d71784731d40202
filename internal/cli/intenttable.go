package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/text"
)

func printIntents(w io.Writer, views []engine.IntentView) {
	if len(views) == 0 {
		fmt.Fprintln(w, "No intents. Try `sf intent buy MARKET QTY --trigger below:C --paper`.")
		return
	}
	table := text.NewTable(w, "ID", "MARKET", "MODE", "INTENT", "TRIGGER", "LIMIT", "FILLED", "STATUS", "REASON")
	for i := range views {
		v := &views[i]
		table.Row(v.ID.Short(), text.Cut(v.Name, nameWidth), engine.ModeOf(v.Paper).String(), spellDeal(v), v.Trigger.String(),
			text.Or(v.Limit), v.Filled.String(), string(v.Status), v.Reason)
	}
	table.Flush()
}

func spellDeal(v *engine.IntentView) string {
	return fmt.Sprintf("%s %s %s", v.Action, v.Quantity, v.Side)
}

func printIntent(w io.Writer, v engine.IntentView) {
	table := text.NewTable(w)
	row := func(applies bool, name, format string, args ...any) {
		if applies {
			table.Row(name, fmt.Sprintf(format, args...))
		}
	}
	row(true, "intent", "%s (%s)", v.ID, engine.ModeOf(v.Paper))
	row(true, "trade", "%s in %s on %s", spellDeal(&v), v.Name, v.Venue)
	row(true, "trigger", "%s", v.Trigger)
	row(v.Soft != "", "soft condition", "%s", v.Soft)
	row(v.Mark != nil, "best so far", "%sc", text.Or(v.Mark))
	row(v.Level != nil, "fires at", "%sc", text.Or(v.Level))
	row(v.Hold > 0, "hold", "%s", v.Hold)
	row(v.Limit != nil, "worst price", "%sc", text.Or(v.Limit))
	row(v.After != 0, "after", "%s", v.After.Short())
	row(v.OCO != 0, "shares with", "%s", v.OCO.Short())
	row(v.Expires != 0, "expires", "%s", v.Expires)
	row(v.Filled > 0, "filled", "%s at %sc on average, fees %s", v.Filled, text.Or(v.Average), v.Fees.Money())
	row(true, "status", "%s", strings.TrimSuffix(string(v.Status)+": "+v.Reason, ": "))
	row(v.Signed, "order", "signed and ready")
	table.Flush()
	if len(v.History) > 0 {
		fmt.Fprintln(w)
	}
	for _, step := range v.History {
		fmt.Fprintln(w, step.Time.Std().Format("2006-01-02T15:04:05.000Z"), text.Clean(tellStep(&v, step)))
	}
}

func tellStep(v *engine.IntentView, step engine.Step) string {
	switch step.Kind {
	case engine.StepFired:
		return fmt.Sprintf("fired: the best price was %sc, for %s", step.Price, step.Size)
	case engine.StepOrder:
		story := fmt.Sprintf("order %s: %s %s at %sc", step.Order.Short(), v.Action, step.Size, step.Price)
		if step.TickToOrder > 0 {
			story += fmt.Sprintf(", written %s after the tick", step.TickToOrder)
		}
		return story
	case engine.StepFill:
		return fmt.Sprintf("filled %s at %sc", step.Size, step.Price)
	case engine.StepReversed:
		return fmt.Sprintf("the trade of %s at %sc failed, and was reversed", step.Size, step.Price)
	case engine.StepMissed:
		return fmt.Sprintf("order %s got nothing: %s", step.Order.Short(), cmp.Or(step.Note, "the book had moved"))
	case engine.StepBlocked:
		return "triggered, and could not sell: " + step.Note
	case engine.StepEnded, engine.StepAsked, engine.StepAnswered:
		return string(step.Kind) + ": " + step.Note
	default:
		return string(step.Kind) + " " + step.Note
	}
}
