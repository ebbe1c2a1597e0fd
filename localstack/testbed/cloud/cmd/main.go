// Command cmd runs Howdah's AWS runtime on this machine, on moto, until it is interrupted.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/testbed/cloud"
)

func main() {
	var options cloud.Options
	flag.StringVar(&options.Listen, "listen", "127.0.0.1:11000", "the API's `address`")
	flag.DurationVar(&options.Tick, "tick", job.SweepInterval, "the `period` of the minute rule")
	local := flag.Bool("local", true, "allow file:// and the resource manager named local, which AWS does not")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: cmd [flags] [howdah.yaml]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *local, options); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(file string, local bool, options cloud.Options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s, err := settings.Load(file, builtin.Types.Grants)
	if err != nil {
		return err
	}
	s.LauncherDir = cmp.Or(s.LauncherDir, "bin") // Where `make build` puts them.
	if local {
		s.LocalDir, err = os.MkdirTemp("", "howdah-cloud-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(s.LocalDir)
	}
	c, err := cloud.Launch(ctx, s, options)
	if err != nil {
		return err
	}
	defer c.Close()
	fmt.Printf("export OOZIE_URL=%s\nexport HOWDAH_TOKEN=%s\n", c.URL, c.Token)
	fmt.Printf("# Emulated AWS is at %s. Ctrl-C ends it, and all its jobs.\n", c.Moto.URL)
	<-ctx.Done()
	return nil
}
