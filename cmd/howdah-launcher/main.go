// Command howdah-launcher runs one action in a YARN container. See docs/launcher.md.
package main

import (
	"os"

	"github.com/howdah/howdah/launcher"
)

func main() { os.Exit(launcher.Main(os.Args[1:])) }
