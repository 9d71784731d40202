package e2e

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"
)

// cost is what a command used. Processor time hardly depends on what else is running.
type cost struct {
	attempt
	wall, cpu time.Duration
	megabytes int // at its peak; zero where there is no /proc
}

func (c cost) String() string {
	return fmt.Sprintf("%s (%s of processor, %d MB)", c.wall.Round(time.Millisecond), c.cpu.Round(time.Millisecond), c.megabytes)
}

var peakMemory = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// measure watches /proc, because the peak in a child's rusage starts from its parent's.
func (r *rig) measure(args ...string) (c cost) {
	r.t.Helper()
	var output bytes.Buffer
	command, began, ended := r.command(r.t.Context(), args...), time.Now(), make(chan error, 1)
	command.Stdout, command.Stderr = &output, &output
	r.check(command.Start())
	go func() { ended <- command.Wait() }()
	poll := time.NewTicker(2 * time.Millisecond)
	defer poll.Stop()
	for ; len(ended) == 0; <-poll.C {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid)) // it may have just ended
		if peak := peakMemory.FindSubmatch(status); peak != nil {
			kilobytes, _ := strconv.Atoi(string(peak[1]))
			c.megabytes = kilobytes >> 10
		}
	}
	state := command.ProcessState
	c.attempt, c.wall, c.cpu = attempt{state.ExitCode(), output.String()}, time.Since(began), state.UserTime()+state.SystemTime()
	return c
}
