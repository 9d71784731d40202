package manifest

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sf-engine/sf/internal/policy"
)

// Match is a command that suits a task.
type Match struct {
	Name            string       `json:"name"`
	Command         string       `json:"command"`
	Description     string       `json:"description"`
	SideEffectLevel policy.Class `json:"sideEffectLevel"`
	Score           float64      `json:"score"`
}

// synonyms adds the commands' own word for what people say.
var synonyms = map[string]string{
	"when": "condition", "if": "condition", "drop": "dip", "fall": "dip", "below": "dip", "rise": "condition",
	"purchase": "buy", "bet": "buy", "exit": "sell", "dump": "sell", "protect": "stop",
	"search": "scan", "discover": "scan", "orderbook": "book", "depth": "book", "price": "book",
	"hold": "position", "holding": "position", "portfolio": "position", "profit": "pnl", "cash": "balance", "money": "balance",
	"maker": "quote", "making": "quote", "arbitrage": "pair", "mispriced": "edge", "notify": "alert", "tell": "alert",
	"emergency": "halt", "panic": "halt", "kill": "halt", "everything": "halt", "broken": "doctor", "wrong": "doctor", "health": "doctor",
}

var filler = strings.Fields("a an the it its is are be to of in on for and or my me i we our that this with what how do can want at by sf")

// terms is the distinct words of a text, without filler or plurals.
func terms(text string) (found []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(filler, word) {
			continue
		}
		if len(word) > 3 && !strings.HasSuffix(word, "ss") {
			word = strings.TrimSuffix(word, "s")
		}
		if !slices.Contains(found, word) {
			found = append(found, word)
		}
	}
	return found
}

func taskTerms(task string) []string {
	words := terms(task)
	for _, word := range words {
		if synonym, ok := synonyms[word]; ok && !slices.Contains(words, synonym) {
			words = append(words, synonym)
		}
	}
	return words
}

// weights says how much each word of an entry counts: most in its name.
func (e *Entry) weights() map[string]float64 {
	weights := map[string]float64{}
	add := func(text string, weight float64) {
		for _, term := range terms(text) {
			weights[term] = max(weights[term], weight)
		}
	}
	add(e.Details, 0.5)
	for _, example := range e.Examples {
		add(example.Purpose, 1.5)
	}
	add(e.Description, 2)
	add(e.Name, 4)
	return weights
}

// Search ranks the commands that share a word with a task, best first. A word that
// few commands have counts for more.
func Search(entries []Entry, task string) []Match {
	weights := make([]map[string]float64, len(entries))
	having := map[string]int{}
	for i := range entries {
		weights[i] = entries[i].weights()
		for term := range weights[i] {
			having[term]++
		}
	}
	matches := []Match{}
	for i, e := range entries {
		score := 0.0
		for _, term := range taskTerms(task) {
			score += weights[i][term] * math.Log(1+float64(len(entries))/float64(1+having[term]))
		}
		if score > 0 {
			matches = append(matches, Match{e.Name, e.Command, e.Description, e.SideEffectLevel, math.Round(score*10) / 10})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	return matches
}
