package notify

import (
	"slices"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
)

// DefaultKinds is what a destination is sent unless it asks for others: alerts,
// whatever moves money, and whatever stops trading. The rest can come by the hundred.
var DefaultKinds = []engine.EventKind{
	engine.Alerted, engine.Filled, engine.FillFailed, engine.FillHanging, engine.OrderUnknown, engine.PositionSettled, engine.PositionDiffers,
	engine.Halted, engine.Resumed, engine.LossLimit, engine.QuoteStopped, engine.IntentStuck, engine.FeedDown, engine.FeedUp, engine.ThesisMoved,
}

// testKind is that of the message that Test sends. It is never stored.
const testKind engine.EventKind = "test"

// parseKinds reads a list of kinds, in which "default" and "all" stand for several.
func parseKinds(names []string) (kinds []engine.EventKind, err error) {
	if len(names) == 0 {
		names = []string{"default"}
	}
	for _, name := range names {
		switch kind := engine.EventKind(strings.ToLower(strings.TrimSpace(name))); {
		case kind == "all":
			kinds = append(kinds, engine.EventKinds...)
		case kind == "default":
			kinds = append(kinds, DefaultKinds...)
		case slices.Contains(engine.EventKinds, kind):
			kinds = append(kinds, kind)
		default:
			return nil, fault.New(fault.Usage, "%.40q is not a kind of event", name).WithHint("Use all, default, or some of %s.", JoinKinds(engine.EventKinds))
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds), nil
}

// JoinKinds lists kinds for people.
func JoinKinds(kinds []engine.EventKind) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return strings.Join(names, ", ")
}

// NameKinds is JoinKinds, or the one word that stands for them.
func NameKinds(kinds []engine.EventKind) string {
	for name, set := range map[string][]engine.EventKind{"all": engine.EventKinds, "default": DefaultKinds} {
		if slices.Equal(kinds, slices.Sorted(slices.Values(set))) {
			return name
		}
	}
	return JoinKinds(kinds)
}
