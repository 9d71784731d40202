#!/usr/bin/env bash
# Renews the profile that guides the compiler, for sf and the harness alike. Run it
# after changing the path of a tick, since the profile names lines within functions.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

go test -trimpath -o "$work/benchmark.test" -cpuprofile "$work/cpu.pprof" ./internal/benchmark \
  -run '^$' -bench 'TickPath/^(kalshi|polymarket)$' -benchtime 15s
# The baseline's part stays in, so that it is compiled as well as sf is.
go tool pprof -proto -focus 'benchmark\.play$' "$work/cpu.pprof" >cmd/sf/default.pgo
