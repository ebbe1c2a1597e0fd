// Howdah runs Apache Oozie applications, and is a client of Oozie's REST API.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/howdah/howdah/cli"
	"github.com/howdah/howdah/launcher"
)

// version is set by the linker.
var version = "dev"

func main() {
	launcher.RunIfAsked()
	// The first signal asks for a clean stop; a second ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(cli.New(version).Run(ctx, os.Args[1:]))
}
