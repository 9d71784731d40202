package daemon

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/status"
)

// readiness is what a background daemon tells the command that started it.
type readiness struct {
	Status status.Status `json:"status"`
	Error  *fault.Error  `json:"error"`
}

// The first of a child's extra files.
const readinessDescriptor = 3

// Spawn runs this program again with args, apart from the terminal, and returns
// once that process has called Announce. What it would print, such as a panic,
// is appended to crashLog.
func Spawn(args, extraEnv []string, crashLog string) (status.Status, error) {
	program, err := os.Executable()
	if err != nil {
		return status.Status{}, err
	}
	output, err := os.OpenFile(crashLog, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return status.Status{}, err
	}
	defer output.Close()
	listening, telling, err := os.Pipe()
	if err != nil {
		return status.Status{}, err
	}
	defer listening.Close()
	child := exec.Command(program, args...)
	child.Env = append(os.Environ(), extraEnv...)
	child.Stderr, child.ExtraFiles, child.SysProcAttr = output, []*os.File{telling}, &syscall.SysProcAttr{Setsid: true}
	err = child.Start()
	if telling.Close(); err != nil {
		return status.Status{}, fmt.Errorf("start the daemon: %w", err)
	}
	go child.Wait() //nolint:errcheck // only so that it is reaped, if we outlive it
	var ready readiness
	if json.NewDecoder(listening).Decode(&ready) != nil {
		return ready.Status, fault.New(fault.Failed, "the daemon ended before it was ready").WithHint("See %s.", crashLog)
	}
	if ready.Error != nil {
		return ready.Status, ready.Error
	}
	return ready.Status, nil
}

// Announce tells the Spawn that started this process how the start went.
func Announce(s status.Status, err error) {
	ready := readiness{Status: s}
	if err != nil {
		ready.Error = fault.From(err)
	}
	parent := os.NewFile(readinessDescriptor, "readiness")
	defer parent.Close()
	_ = json.NewEncoder(parent).Encode(ready) // a parent that has gone needs no answer
}
