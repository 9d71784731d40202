// Package interop checks the simulator against the venues' official TypeScript clients, so that it
// cannot agree with sf on a mistake. Run `npm ci` here, then `go test -tags interop .`.
package interop
