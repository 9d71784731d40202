// Package trace keeps a record of the commands that a caller has run, and sums one up.
package trace

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/market"
)

// Outcome is how a command ended.
type Outcome string

// The outcomes.
const (
	Done    Outcome = "done"
	Blocked Outcome = "blocked" // by policy, by risk, or for want of confirmation
	Failed  Outcome = "failed"
	Unknown Outcome = "unknown" // an order may have been placed
)

// Record is one line of a trace.
type Record struct {
	Time            market.Time  `json:"time"`
	Name            string       `json:"name"`
	Command         string       `json:"command"`
	SideEffectLevel policy.Class `json:"sideEffectLevel"`
	Outcome         Outcome      `json:"outcome"`
	ExitStatus      int          `json:"exitStatus"`
	Error           string       `json:"error,omitempty"`
	// Subject is the id of what a command made or changed.
	Subject string `json:"subject,omitempty"`
}

// End notes how the command ended.
func (r *Record) End(err error) {
	if r.Outcome = Done; err == nil {
		return
	}
	failure := fault.From(err)
	r.Outcome, r.ExitStatus, r.Error = Failed, failure.Code.ExitStatus(), Redact(failure.Message)
	switch failure.Code {
	case fault.Refused:
		r.Outcome = Blocked
	case fault.OrderUnknown:
		r.Outcome = Unknown
	default:
	}
}

// secretForms matches what may be a secret: a private key, a webhook's or a bot's
// token, and all of a URL but its scheme and host.
var secretForms = []struct {
	pattern *regexp.Regexp
	keep    string
}{
	{regexp.MustCompile(`(?s)-----BEGIN.*`), ""},
	{regexp.MustCompile(`(?i)(--(?:[\w-]*(?:key|secret|token|passphrase)[\w-]*)[= ])[^-\s]\S*`), "$1"},
	{regexp.MustCompile(`whsec_\S+|\b\d{6,}:[\w-]{30,}`), ""},
	{regexp.MustCompile(`(--polymarket-wallet[= ])\S{43,}`), "$1"},
	{regexp.MustCompile(`(webhooks add (?:.* )?)[^\s/:]+(?::\d+)?/[^/\s]\S*`), "$1"},
	{regexp.MustCompile(`(?i)(https?://)(?:[^/\s@]*@)?([^/\s?#]+)\S*`), "$1$2/"},
}

// Redact takes out of text whatever may be a secret.
func Redact(text string) string {
	for _, form := range secretForms {
		text = form.pattern.ReplaceAllString(text, form.keep+"[redacted]")
	}
	return text
}

// File is a trace that is open for appending.
type File struct{ file *os.File }

// Open opens or creates a trace. It is done before the command, so that nothing is
// run that cannot be recorded.
func Open(path string) (*File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_RDWR, 0o600)
	if err == nil && holdsOtherData(file) {
		file.Close()
		err = fmt.Errorf("%s holds something other than a trace", path)
	}
	if err != nil {
		return nil, fault.New(fault.Usage, "the trace cannot be written: %w", err).WithHint("Nothing was done. Give --record-trace a file that you can write to.")
	}
	return &File{file}, nil
}

var recordStart = regexp.MustCompile(`^\{"time":"[^"]*","name":"[^"]*","command":"sf`)

func holdsOtherData(file *os.File) bool {
	head := make([]byte, 256)
	n, _ := file.ReadAt(head, 0) // a pipe, which cannot be read so, has nothing to spoil
	return n > 0 && !recordStart.Match(head[:n])
}

// Finish appends a record in one write, and closes the file.
func (f *File) Finish(r *Record) error {
	return errors.Join(json.NewEncoder(f.file).Encode(r), f.file.Close())
}

// Receipt sums up a trace.
type Receipt struct {
	Calls int `json:"calls"`
	// Called counts the calls of each command.
	Called  map[string]int `json:"called"`
	Blocked []Record       `json:"blocked"`
	Changed []Record       `json:"changed"` // side effects that were carried out
	// Failed may have done part of their work, and those whose outcome is unknown all of it.
	Failed []Record `json:"failed"`
}

// maxLine is far longer than any command line.
const maxLine = 4 << 20

// Sum reads a trace.
func Sum(path string) (Receipt, error) {
	receipt := Receipt{Called: map[string]int{}, Blocked: []Record{}, Changed: []Record{}, Failed: []Record{}}
	file, err := os.Open(path)
	if err != nil {
		return receipt, fault.New(fault.Failed, "%w", err).WithHint("A trace is written by --record-trace FILE.")
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLine)
	for number := 1; lines.Scan(); number++ {
		var r Record
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		} else if err := json.Unmarshal(lines.Bytes(), &r); err != nil || r.Outcome == "" {
			return receipt, fmt.Errorf("line %d of %s is not a record of a trace", number, path)
		}
		receipt.add(r)
	}
	return receipt, lines.Err()
}

func (receipt *Receipt) add(r Record) {
	receipt.Calls++
	receipt.Called[r.Name]++
	switch {
	case r.Outcome == Blocked:
		receipt.Blocked = append(receipt.Blocked, r)
	case r.Outcome != Done:
		receipt.Failed = append(receipt.Failed, r)
	case r.SideEffectLevel != policy.None:
		receipt.Changed = append(receipt.Changed, r)
	}
}
