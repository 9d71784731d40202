//go:build !linux

package benchmark

// watch only calls provoke, so the times include the venue's waking.
func (*port) watch(provoke func()) { provoke() }
