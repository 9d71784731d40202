// Package interop runs clients that we did not write: the venues' official TypeScript clients against
// the simulator, so that it cannot agree with sf on a mistake, and the official MCP client against sf.
// Run `npm ci` here, then `go test -tags interop .`.
package interop
