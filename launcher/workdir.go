package launcher

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah/howdah/connectors/yarn"
	"github.com/howdah/howdah/hpdl/props"
)

// A workDir is the command's working directory and its environment.
type workDir struct {
	*os.Root
	env map[string]string
}

// setUp writes the command's files and sets its environment.
func (w *workDir) setUp(spec *Spec) error {
	command := spec.Command
	w.env = map[string]string{}
	w.set(os.Environ(), nil)
	w.env["PWD"] = w.Name()
	w.env["HADOOP_USER_NAME"] = spec.User
	yarn.AddTagToEnv(w.env, spec.ChildTag)
	w.set(command.ExpandedEnv, w.expand)

	conf := spec.confXML()
	overlay := conf
	if !command.HadoopConf {
		tags := props.Map{}
		for _, name := range yarn.TagProperties {
			tags[name] = spec.ChildTag
		}
		overlay = tags.XML()
	}
	if err := w.overlayHadoopConf(overlay, command.HadoopConf); err != nil {
		return fmt.Errorf("set up HADOOP_CONF_DIR: %w", err)
	}
	for name, text := range props.Merge(props.Map{ConfFile: conf}, command.Files) {
		if err := write(w.Root, name, strings.NewReader(text), 0o600); err != nil {
			return err
		}
	}
	for name, globs := range command.NodeFiles {
		if err := w.linkFirst(name, globs); err != nil {
			return err
		}
	}
	return nil
}

func (w *workDir) set(pairs []string, expand func(string) string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if expand != nil {
			value = expand(value)
		}
		w.env[name] = value
	}
}

func (w *workDir) expand(text string) string {
	return os.Expand(text, func(name string) string { return w.env[name] })
}

func (w *workDir) environ() (pairs []string) {
	for _, name := range slices.Sorted(maps.Keys(w.env)) {
		pairs = append(pairs, name+"="+w.env[name])
	}
	return pairs
}

func (w *workDir) linkFirst(name string, globs []string) error {
	for _, glob := range globs {
		if matches, _ := filepath.Glob(w.expand(glob)); len(matches) > 0 {
			return w.Symlink(matches[0], name)
		}
	}
	return fmt.Errorf("this machine has no %s at %s: put it in the application's lib folder", name, strings.Join(globs, " or "))
}

// commandLine returns the program's path and its arguments, and completes the
// environment.
func (w *workDir) commandLine(ctx context.Context, command Command) ([]string, error) {
	line := append([]string{command.Program}, command.Args...)
	classpath := ""
	if strings.Contains(strings.Join(slices.Concat(line, command.Env, slices.Collect(maps.Values(w.env))), ""), HadoopClasspath) {
		var err error
		classpath, err = w.hadoopClasspath(ctx)
		if err != nil {
			return nil, err
		}
	}
	fill := strings.NewReplacer(WorkDir, w.Name(), HadoopClasspath, classpath).Replace
	inherited := w.env["PATH"]
	w.set(command.Env, nil)
	for name, value := range w.env {
		w.env[name] = fill(value)
	}
	for i := range line {
		line[i] = fill(line[i])
	}
	program, err := w.find(line[0], command.Home, fill(inherited)+":"+w.env["PATH"])
	line[0] = program
	return line, err
}

func (w *workDir) hadoopClasspath(ctx context.Context) (string, error) {
	hadoop, missing := w.find("hadoop", "HADOOP_HOME", w.env["PATH"])
	if missing != nil {
		return "", nil //nolint:nilerr // A machine without Hadoop has nothing to add.
	}
	var out []byte
	err := whenTasksAllow(ctx, func() (err error) {
		cmd := exec.CommandContext(ctx, hadoop, "classpath")
		cmd.Stderr = os.Stderr
		cmd.Env = slices.DeleteFunc(w.environ(), func(pair string) bool { return strings.ContainsRune(pair, 0) })
		out, err = cmd.Output()
		return err
	})
	if err != nil {
		return "", fmt.Errorf("%s classpath: %w", hadoop, err)
	}
	return strings.TrimSpace(string(out)), nil
}

func (w *workDir) find(program, home, path string) (string, error) {
	dirs := append([]string{"."}, filepath.SplitList(path)...)
	if w.env[home] != "" {
		dirs = slices.Insert(dirs, 0, filepath.Join(w.env[home], "bin"))
	}
	for _, dir := range append(dirs, filepath.Dir(program)) {
		if found, err := exec.LookPath(filepath.Join(w.abs(dir), filepath.Base(program))); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("cannot run %q: it is neither among the action's <file> elements nor on this machine's PATH", filepath.Base(program))
}
