//go:build !linux

package feeds

func pollForFrame(uintptr) {}
