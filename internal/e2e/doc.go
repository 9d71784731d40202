// Package e2e tests the built sf binary and its daemon against the simulator. The
// tests know sf by its command line and its JSON alone, and judge it by the
// simulator's own record of the account.
package e2e
