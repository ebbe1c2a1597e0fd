package enginetest

import (
	"fmt"
	"strings"

	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
)

// Hourly is a coordinator that runs a workflow each hour, for so many hours from
// the start of the world's clock. inAction goes after the workflow element.
func Hourly(workflowURI string, hours int, inAction string) string {
	return fmt.Sprintf(`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="hourly" frequency="60" timezone="UTC"
	start="2000-01-01T00:00Z" end="2000-01-%02dT%02d:00Z"><action><workflow><app-path>%s</app-path></workflow>%s</action></coordinator-app>`,
		1+hours/24, hours%24, workflowURI, inAction)
}

// Bundle is a bundle whose coordinators are named c0, c1 and so on. controls may be empty.
func Bundle(controls string, coordinatorURIs ...string) string {
	var members strings.Builder
	for i, uri := range coordinatorURIs {
		fmt.Fprintf(&members, `<coordinator name="c%d"><app-path>%s</app-path></coordinator>`, i, uri)
	}
	return `<bundle-app xmlns="uri:oozie:bundle:0.2" name="all">` + controls + members.String() + `</bundle-app>`
}

// Submit submits a coordinator or a bundle, lets it go as far as it does at once, and returns its id.
func (w *World) Submit(kind job.Kind, definition string, properties ...string) (id string) {
	w.T.Helper()
	var err error
	if conf := w.Conf(kind, definition, properties...); kind == job.Bundle {
		id, err = w.Bundles.Submit(w.Ctx, bundle.Submission{User: User, Conf: conf})
	} else {
		id, err = w.Coordinators.Submit(w.Ctx, coordinator.Submission{User: User, Conf: conf})
	}
	w.Must(err)
	w.Pass(0)
	return id
}

// Count is the number of stored jobs of a kind.
func (w *World) Count(kind job.Kind) int {
	page, err := w.List(w.Ctx, job.Filter{Kind: kind}, 0, 0)
	w.Must(err)
	return page.Total
}
