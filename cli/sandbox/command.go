package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/action/launch"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/hpdl/xmldoc"
	"github.com/howdah/howdah/launcher"
)

// lenient is Files in which some missing files seem to exist. A checkout often lacks what a build makes.
type lenient struct {
	filesystem.Files
	assumed []string
	// absent is the last path that was not found.
	absent string
}

func (l *lenient) Stat(ctx context.Context, uri string) (filesystem.Info, error) {
	if slices.Contains(l.assumed, uri) {
		return filesystem.Info{URI: uri}, nil
	}
	l.absent = uri
	return l.Files.Stat(ctx, uri)
}

type noProperties struct{ io.ReadSeeker }

func (noProperties) Close() error { return nil }

func (l *lenient) Open(ctx context.Context, uri string) (io.ReadSeekCloser, error) {
	if slices.Contains(l.assumed, uri) {
		return noProperties{strings.NewReader("<configuration/>")}, nil
	}
	l.absent = uri
	return l.Files.Open(ctx, uri)
}

// describe plans an attempt as for the cluster that it names, and lists the files that it lacks here.
func (e *executor) describe(ctx context.Context, a *action.Attempt) (*launcher.Spec, []string, error) {
	files := &lenient{Files: e.actionFiles(false)}
	copied := *a
	copied.Files, copied.Body = files, xmldoc.Copy(a.Body)
	nameNode := xmldoc.Text(a.Body, "name-node")
	if nameNode == "" {
		nameNode = "hdfs://" + e.disk.nameNode
		copied.Body.RemoveChild(copied.Body.SelectElement("name-node").NotNil())
		xmldoc.AddChild(copied.Body, "name-node", nameNode)
	}
	s := *e.settings
	address, _, _ := strings.Cut(strings.TrimPrefix(nameNode, "hdfs://"), "/")
	s.Clusters = map[string]clusters.Cluster{"sandbox": {NameNodes: []string{address}}}
	for {
		spec, err := launch.Describe(ctx, &s, e.name, &copied)
		if !errors.Is(err, fs.ErrNotExist) || slices.Contains(files.assumed, files.absent) {
			return spec, files.assumed, err
		}
		files.assumed = append(files.assumed, files.absent)
	}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./*-]+$`)

// command returns the command line that an attempt would run, and a line for each file that it lacks.
func (e *executor) command(ctx context.Context, a *action.Attempt) ([]string, error) {
	spec, missing, err := e.describe(ctx, a)
	if err != nil {
		return nil, err
	}
	// Passwords go before the quoting, which could disguise them.
	var masker secret.Masker
	masker.Props(a.Job.Conf)
	masker.Learn(secret.InElement(a.Body)...)
	mask := func(text string) string {
		text = secret.Replace(text, spec.Command.Secrets)
		return masker.Text(strings.NewReplacer(launcher.WorkDir+"/", "", launcher.WorkDir, ".").Replace(text))
	}
	words := append([]string{spec.Command.Program}, spec.Command.Args...)
	for i, word := range words {
		words[i] = mask(word)
		if !plainWord.MatchString(words[i]) {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	lines := []string{"$ " + strings.Join(words, " ")}
	if e.name == "map-reduce" {
		own := a.Body.FindElements("configuration/property/name")
		conf := map[string]string{}
		for _, name := range own {
			conf[name.Text()] = xmldoc.Text(name.Parent(), "value")
		}
		conf = masker.Props(conf)
		for _, name := range slices.Sorted(maps.Keys(conf)) {
			lines = append(lines, "  "+name+"="+mask(conf[name]))
		}
	}
	for _, uri := range missing {
		lines = append(lines, "a real run would need "+uri+", which is not here")
	}
	return lines, nil
}
