// Command sf is a market-data and execution engine for prediction markets.
package main

import (
	"os"

	"github.com/sf-engine/sf/internal/cli"
)

func main() { os.Exit(cli.Main()) }
