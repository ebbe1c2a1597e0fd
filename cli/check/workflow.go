package check

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// noRun is enough of a run to look the language's names up.
type noRun struct{ workflowdef.Run }

func (noRun) Job() workflowdef.Job { return workflowdef.Job{} }

var (
	workflowLanguage = workflowdef.NewEnv(noRun{})
	inEngine         = []string{"fs", "email", "http", "ssh", "sub-workflow"}
	// programs has what an action type runs on the cluster, if that has another name.
	programs = map[string]string{"map-reduce": "mapred", "spark": "spark-submit", "hive2": "beeline", "distcp": "hadoop"}
)

func (v *visit) workflow() {
	app := v.doc.workflow
	if app == nil {
		var problems diag.Problems
		app, problems = workflowdef.FromDocument(v.doc.Document)
		if !v.problems(problems) {
			return
		}
		v.doc.workflow = app
	}
	defaults := v.defaults(filepath.Join(v.dir, "config-default.xml"))
	if submitted, err := v.conf.Expand(); err == nil {
		for _, uri := range slices.Backward(props.SplitList(submitted["oozie.default.configuration.path"])) {
			local := v.locate(v.whole(), "the default configuration", uri, checkout.IsFile)
			defaults = props.Merge(defaults, v.defaults(local))
			if local == "" {
				v.from = "" // It may define anything.
			}
		}
	}
	if !v.configure(defaults) {
		return
	}
	if _, err := app.Configure(props.Traced{Values: v.conf}, nil); diag.Code(err) == "E0808" {
		v.refusal(v.whole(), err, nil)
	}
	if v.conf.Bool(workflowdef.ForkCheckProperty, true) {
		v.forks(app)
	}
	v.problems(slices.DeleteFunc(app.Warnings(), func(p diag.Problem) bool { return p.Code == el.Code }))
	v.text(v.at(v.doc.Root), app.Name, el.Scope{})
	defaults, err := workflowdef.ActionDefaults(defaults, v.conf)
	v.refusal(v.whole(), err, nil)

	for _, n := range app.Nodes {
		v.retries(n)
	}
	taken, outer := v.taken(app), v.unlikely
	for _, n := range app.Nodes {
		v.unlikely = outer
		if !taken[n] {
			v.unlikely = "on a path that these properties do not take"
		}
		switch {
		case !app.Reachable(n):
			if n.Kind == workflowdef.Action {
				v.report(Warning, "trap", n.Position, "no path leads to the action %s", diag.Quote(n.Name))
			}
		case n.Kind == workflowdef.Kill:
			v.unlikely = "in a kill message, which is then lost"
			v.nodeText(n, func() diag.Position { return n.Position }, n.Message)
		case n.Kind == workflowdef.Decision:
			v.body(n, xmldoc.Copy(n.Body))
		case n.Kind == workflowdef.Action:
			body, err := app.EffectiveBody(n, v.global, defaults)
			v.refusal(n.Position, err, nil)
			if err == nil {
				v.action(n, v.body(n, body))
			}
		}
	}
}

func (v *visit) forks(app *workflowdef.App) {
	outer := v.unlikely
	if v.mayBeGiven(workflowdef.ForkCheckProperty) {
		v.unlikely = "unless the job sets " + workflowdef.ForkCheckProperty + "=false"
	}
	ok := v.problems(app.CheckForks())
	v.unlikely = outer
	if ok {
		v.sharedHandlers(app)
	}
}

func (v *visit) text(at diag.Position, text string, language el.Env) string {
	value, _ := v.evaluate(func() diag.Position { return at }, text, language)
	return value
}

// taken returns the nodes that a run can reach, given the decisions that the properties settle.
func (v *visit) taken(app *workflowdef.App) map[*workflowdef.Node]bool {
	taken := map[*workflowdef.Node]bool{}
	for next := []string{workflowdef.StartName}; len(next) > 0; {
		n := app.Node(next[0])
		next = next[1:]
		if taken[n] {
			continue
		}
		taken[n] = true
		if n.Kind != workflowdef.Decision || v.from == "" {
			next = append(next, n.Targets()...)
			continue
		}
		last := n.Default
		for _, arm := range n.Cases {
			value, err := el.Evaluate(arm.Predicate, &guess{v: v, language: workflowLanguage})
			if err != nil || strings.Contains(value, "${") {
				next = append(next, arm.To)
			} else if xmldoc.Trim(value) == "true" {
				last = arm.To
				break
			}
		}
		next = append(next, last)
	}
	return taken
}

// evaluated is a node's body with what is known filled in.
type evaluated struct {
	*etree.Element
	// at gives the place of each element that has a text.
	at map[*etree.Element]func() diag.Position
}

// body evaluates a copy of a node's body, in place.
func (v *visit) body(n *workflowdef.Node, body *etree.Element) evaluated {
	e := evaluated{body, map[*etree.Element]func() diag.Position{}}
	wrong := map[*etree.Element]bool{}
	el.CheckElement(body, workflowLanguage, func(element *etree.Element, err error) {
		wrong[element] = true
		v.mistake(v.origin(n, element.Tag, signature(element)), err)
	})
	xmldoc.Walk(body, func(element *etree.Element) {
		text := signature(element)
		at := sync.OnceValue(func() diag.Position { return v.origin(n, element.Tag, text) })
		e.at[element] = at
		if wrong[element] {
			element.SetText(unknown)
			return
		}
		for _, attr := range element.Attr {
			v.nodeText(n, at, attr.Value)
		}
		if text := xmldoc.Trim(element.Text()); text != "" {
			element.SetText(v.nodeText(n, at, text))
		}
	})
	return e
}

func signature(element *etree.Element) string {
	text := xmldoc.Trim(element.Text())
	for _, attr := range element.Attr {
		text += " " + attr.Value
	}
	return text
}

// origin finds the element that a copy was made from: in the node, in <global>, or in a parent's.
func (v *visit) origin(n *workflowdef.Node, tag, text string) diag.Position {
	var found *etree.Element
	search := func(section *etree.Element) bool {
		xmldoc.Walk(section.NotNil(), func(element *etree.Element) {
			if found == nil && element.Tag == tag && signature(element) == text {
				found = element
			}
		})
		return found != nil
	}
	if search(n.Body) {
		return v.at(found)
	}
	for up := v; up != nil && up.doc.workflow != nil; up = up.parent {
		if search(up.doc.workflow.Global) {
			return up.at(found)
		}
	}
	return n.Position
}

func (v *visit) nodeText(n *workflowdef.Node, at func() diag.Position, text string) string {
	value, g := v.evaluate(at, text, workflowLanguage)
	for _, question := range g.nodes {
		function, name := question[0], question[1]
		other := v.doc.workflow.Node(name)
		switch {
		case other == nil:
			v.report(Warning, "trap", at(), "`%s` asks about %s, and there is no such node", function, diag.Quote(name))
		case function == "wf:actionData" && other.Body.NotNil().SelectElement("capture-output") == nil:
			v.report(Warning, "trap", at(), "%s reads the output of %s, which has no `<capture-output/>`", diag.Quote(n.Name), diag.Quote(name))
		}
	}
	for _, name := range slices.Concat(g.used, g.missing) {
		if strings.Contains(name, ".") && (v.conf[name] != "" || v.mayBeGiven(name)) && !slices.ContainsFunc(v.part.Findings, isDotted) && at().File == v.part.File {
			v.report(Note, "difference", at(), "`${%s}` %s", name, dottedNote)
		}
	}
	return value
}

func (v *visit) action(n *workflowdef.Node, body evaluated) {
	switch {
	case n.Type == "sub-workflow":
		v.subWorkflow(n, body)
		return
	case v.launched[n.Type] == nil && !slices.Contains(inEngine, n.Type):
		v.report(Error, "unsupported", n.Position, "Howdah has no `%s` action", n.Type)
		return
	}
	linked := v.files(n, body)
	if n.Type == "shell" {
		v.shell(body, linked)
	} else if v.launched[n.Type] != nil {
		v.part.Needed.Programs = with(v.part.Needed.Programs, cmp.Or(programs[n.Type], n.Type))
	}
	if n.Cred != "" {
		v.report(Warning, "unsupported", n.Position, "`cred` has no effect: Howdah does not support Kerberos")
	}
}

// files looks for an action's files, and returns their names in its working directory.
func (v *visit) files(n *workflowdef.Node, body evaluated) (linked []string) {
	for element := range body.ChildElementsSeq() {
		at := body.at[element]
		switch element.Tag {
		case "file", "archive":
			for _, entry := range props.SplitList(element.Text()) {
				file, name, _ := strings.Cut(entry, "#")
				if plain, err := url.PathUnescape(file); err == nil {
					file = plain
				}
				v.appFile(at(), "the "+element.Tag, file)
				linked = append(linked, cmp.Or(name, path.Base(file)))
			}
		case "script":
			file, _, _ := strings.Cut(element.Text(), "#")
			v.appFile(at(), "the script", file)
		case "job-xml":
			local := v.appFile(at(), "the job-xml", element.Text())
			if conf := v.defaults(local); n.Type != "fs" {
				for _, name := range conf.Names() {
					v.text(diag.Position{File: v.shown(local)}, conf[name], workflowLanguage)
				}
			}
		}
	}
	if jar := body.SelectElement("jar"); jar != nil && !v.supplied(jar.Text(), linked) {
		if v.conf["oozie.libpath"] == "" && !v.mayBeGiven("oozie.libpath") || strings.Contains(jar.Text(), "/") {
			v.appFile(body.at[jar](), "the jar", jar.Text())
		}
	}
	return linked
}

// supplied reports whether an action's working directory may have a file of that name.
func (v *visit) supplied(name string, linked []string) bool {
	name = path.Base(name)
	return slices.Contains(linked, name) || slices.ContainsFunc(linked, isUnknown) || checkout.Exists(filepath.Join(v.dir, "lib", name))
}

func (v *visit) shell(body evaluated, linked []string) {
	exec := body.SelectElement("exec")
	program := exec.Text()
	top, _, _ := strings.Cut(path.Clean(program), "/")
	switch {
	case isUnknown(program) || v.supplied(program, linked) || slices.Contains(linked, top):
	case !path.IsAbs(program) && checkout.IsFile(filepath.Join(v.dir, program)):
		v.report(Warning, "trap", body.at[exec](), "%s is in the application's folder, but the action has no `<file>` that brings it", diag.Quote(program))
	default:
		v.part.Needed.Programs = with(v.part.Needed.Programs, program)
	}
}

func (v *visit) subWorkflow(n *workflowdef.Node, body evaluated) {
	child := given{conf: props.Map{}, from: "the action " + diag.Quote(n.Name) + " of " + v.part.File + " neither sets it nor propagates its configuration"}
	propagate := body.SelectElement("propagate-configuration") != nil
	if propagate {
		child.from, child.global = v.from, v.doc.workflow.GlobalFor(v.global)
	}
	for name, value := range v.conf {
		if propagate || strings.HasPrefix(name, "oozie.") || name == "user.name" {
			child.conf[name] = value
		}
	}
	child.add(props.FromElement(body.SelectElement("configuration")))
	appPath := body.SelectElement("app-path")
	v.follow(body.at[appPath](), job.Workflow, appPath.Text(), child)
}

// add overrides properties. One whose name is not known may be any.
func (g *given) add(conf props.Map) {
	g.conf = props.Merge(g.conf, conf.Defined())
	if slices.ContainsFunc(conf.Names(), isUnknown) {
		g.from = ""
	}
}
