// Package simulation runs the real engine in a hostile world that is drawn from a
// seed, and holds it to the records of two model venues. It consists of tests.
//
//	SF_SEEDS=100000 go test ./engine/... -run TestSimulation    many seeds
//	SF_SEED=7 go test ./engine/simulation -run TestSimulation -v    one, with its trace
//
// The world keeps the one promise on which giving up an unknown order rests: a
// request that arrives at all is visible to reads within five seconds.
package simulation
