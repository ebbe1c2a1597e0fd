package main

import (
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/testbed/oozie"
)

const (
	oozieSettings = "Oozie " + oozie.Version + " on Java 8 with a 1 GB heap, and its default database: Derby in the same process, synced at each commit"
	ooziePause    = 10 * time.Millisecond
)

func tunedOozieSettings() string {
	var settings []string
	for _, name := range props.Map(oozie.Tuning).Names() {
		settings = append(settings, "`"+strings.TrimPrefix(name, "oozie.service.")+"="+oozie.Tuning[name]+"`")
	}
	return "the same Oozie, with " + strings.Join(settings, ", ")
}

// xmlSystem is Howdah or Oozie, which are given the same files and requests.
type xmlSystem struct {
	*oozieAPI
	end    func()
	hourly props.Map
}

func newXMLSystem(api *oozieAPI, end func()) *xmlSystem {
	return &xmlSystem{api, end, api.coordinator(chain(1).xml(), "")}
}

func startHowdah(b *bench) system {
	h := b.serve(b.folder())
	return newXMLSystem(h.oozieAPI, h.stop)
}

func startOozie(tuned bool) func(*bench) system {
	return func(b *bench) system {
		server := must(oozie.Start(b.ctx, oozie.Options{Tuned: tuned}))
		return newXMLSystem(b.oozieAPI(server.URL, "", ooziePause), server.Stop)
	}
}

func (s *xmlSystem) install(g graph) func(string) func() bool {
	app := s.application(job.Workflow, g.xml())
	return func(out string) func() bool {
		id := s.submit(app, props.Map{"out": out})
		return func() bool { return s.succeeded(id) }
	}
}

// backfill is done when the last action has succeeded. Oozie takes up to a
// minute more to say so of the coordinator, which holds up no work.
func (s *xmlSystem) backfill(runs int, dir string) func() bool {
	id := s.submit(s.hourly, hours(longAgo, runs, dir))
	return func() bool {
		return entries(dir) == runs &&
			decode[struct{ Total int }](s.get("/v2/job/"+id+"?len=1&filter=status%3DSUCCEEDED")).Total == runs
	}
}

func (s *xmlSystem) stop() { s.end() }
