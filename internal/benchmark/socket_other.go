//go:build !linux

package benchmark

import "runtime"

// watch only calls provoke, so the times include the venue's waking.
func (*port) watch(provoke, _ func()) { provoke() }

func yield() { runtime.Gosched() }
