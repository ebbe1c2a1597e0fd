package check

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
)

// Report is the result of a check.
type Report struct {
	Format       int            `json:"format"`
	Applications []*Application `json:"applications"`
}

// Verdict says whether an application, with all that it uses, will run.
type Verdict string

const (
	Runs Verdict = "runs"
	// Needs is an application without errors that needs properties or deployed files.
	Needs Verdict = "needs"
	Fails Verdict = "fails"
)

// Severity is how much a finding matters.
type Severity string

const (
	// Error refuses the job, or fails it on some path.
	Error Severity = "error"
	// Warning is likely not what the author meant.
	Warning Severity = "warning"
	// Note is a difference from Oozie, or something that was not checked.
	Note Severity = "note"
)

// Application is one definition.
type Application struct {
	File string   `json:"file"`
	Kind job.Kind `json:"kind"`
	// Properties is the file of properties that it was checked with, if any.
	Properties string    `json:"properties,omitempty"`
	Verdict    Verdict   `json:"verdict"`
	Findings   []Finding `json:"findings,omitempty"`
	// Needed covers what the application uses, too.
	Needed Needed `json:"needed,omitzero"`
	// Uses lists each definition once, under the first that uses it.
	Uses []*Application `json:"uses,omitempty"`

	calls []*Application
	// hasDottedNote is set once a name with dots has been noted, since one note serves for all.
	hasDottedNote bool
}

// Needed is what must come from outside the checked files.
type Needed struct {
	Properties []string `json:"properties,omitempty"`
	// Paths must exist on the cluster.
	Paths    []string `json:"paths,omitempty"`
	Programs []string `json:"programs,omitempty"`
}

// Finding is one thing to know about a place in a file.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line,omitempty"`
	Column   int      `json:"column,omitempty"`
	Severity Severity `json:"severity"`
	// Rule is a word for the kind of finding.
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s: %s: %s", diag.Position{File: f.File, Line: f.Line, Column: f.Column}, f.Severity, f.Message)
}

// conclude gives each part its verdict and its needs, from all that it reaches.
func (w *walk) conclude() *Application {
	needs := map[*Application]Needed{}
	for _, part := range w.parts {
		var all Needed
		failed, reached := false, []*Application{part}
		for i := 0; i < len(reached); i++ {
			a := reached[i]
			all = Needed{union(all.Properties, a.Needed.Properties), union(all.Paths, a.Needed.Paths), union(all.Programs, a.Needed.Programs)}
			failed = failed || slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.Severity == Error })
			for _, called := range a.calls {
				reached = with(reached, called)
			}
		}
		needs[part] = all
		switch {
		case failed:
			part.Verdict = Fails
		case len(all.Properties)+len(all.Paths) > 0:
			part.Verdict = Needs
		default:
			part.Verdict = Runs
		}
		slices.SortStableFunc(part.Findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	}
	for part, needed := range needs {
		part.Needed = needed
	}
	return w.top
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func with[T comparable](set []T, item T) []T {
	if slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}

// Has reports whether there is a finding of the given severity.
func (r *Report) Has(severity Severity) bool {
	var has func(a *Application) bool
	has = func(a *Application) bool {
		return slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.Severity == severity }) || slices.ContainsFunc(a.Uses, has)
	}
	return slices.ContainsFunc(r.Applications, has)
}

var verdicts = map[Verdict]string{Runs: "will run", Needs: "will run, given what it needs", Fails: "will fail"}

// Print writes the report for people.
func (r *Report) Print(out io.Writer) {
	counts := map[Verdict]int{}
	for _, a := range r.Applications {
		counts[a.Verdict]++
		a.print(out, "")
		for _, need := range []struct {
			title string
			items []string
		}{{"properties", a.Needed.Properties}, {"on the cluster", a.Needed.Paths}, {"programs", a.Needed.Programs}} {
			if len(need.items) > 0 {
				fmt.Fprintf(out, "  needs %s: %s\n", need.title, strings.Join(need.items, ", "))
			}
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintf(out, "%d checked: %d will run, %d need properties or deployed files, %d will fail\n", len(r.Applications), counts[Runs], counts[Needs], counts[Fails])
}

func (a *Application) print(out io.Writer, indent string) {
	fmt.Fprintf(out, "%s%s %s", indent, a.Kind, a.File)
	if a.Properties != "" {
		fmt.Fprintf(out, ", with %s", a.Properties)
	}
	fmt.Fprintf(out, ": %s\n", verdicts[a.Verdict])
	for _, f := range a.Findings {
		fmt.Fprintf(out, "%s  %s\n", indent, f)
	}
	for _, used := range a.Uses {
		used.print(out, indent+"  ")
	}
}
