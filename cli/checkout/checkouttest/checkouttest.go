// Package checkouttest writes small applications for the tests of the tools that read them.
package checkouttest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Write makes a checkout of the files, and returns its folder.
func Write(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	err = errors.Join(err, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	for name, text := range files {
		file := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o755))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Workflow is a row of actions, given as names and bodies, each on a line of its
// own from the second. A name may be followed by attributes. An error kills the job.
func Workflow(name string, actions ...string) string {
	var names []string
	for i := 0; i < len(actions); i += 2 {
		names = append(names, strings.Fields(actions[i])[0])
	}
	names = append(names, "end")
	text := fmt.Sprintf("<workflow-app xmlns='uri:oozie:workflow:1.0' name='%s'><start to='%s'/>\n", name, names[0])
	for i, name := range names[:len(names)-1] {
		text += fmt.Sprintf("<action name='%s'%s>%s<ok to='%s'/><error to='fail'/></action>\n", name, actions[2*i][len(name):], actions[2*i+1], names[i+1])
	}
	return text + "<kill name='fail'><message>failed</message></kill><end name='end'/></workflow-app>"
}

// Shell is the body of an action that runs a program.
func Shell(program string, more ...string) string {
	return "<shell xmlns='uri:oozie:shell-action:1.0'><exec>" + program + "</exec>" + strings.Join(more, "") + "</shell>"
}

// Coordinator runs on the first two days of 2024. If input is given, each run waits for input/DAY/_SUCCESS.
func Coordinator(workflow, input string) string {
	if input != "" {
		input = "<datasets><dataset name='d' frequency='1440' initial-instance='2024-01-01T00:00Z' timezone='UTC'><uri-template>" + input +
			"/${DAY}</uri-template></dataset></datasets><input-events><data-in name='in' dataset='d'><instance>${coord:current(0)}</instance></data-in></input-events>"
	}
	return "<coordinator-app xmlns='uri:oozie:coordinator:0.4' name='daily' frequency='${coord:days(1)}' start='2024-01-01T00:00Z' end='2024-01-03T00:00Z' timezone='UTC'>\n" +
		input + "\n<action><workflow><app-path>" + workflow + "</app-path></workflow></action></coordinator-app>"
}

// Bundle has one coordinator, named first.
func Bundle(coordinator string) string {
	return "<bundle-app xmlns='uri:oozie:bundle:0.2' name='all'><coordinator name='first'><app-path>" + coordinator + "</app-path></coordinator></bundle-app>"
}

// InOrder checks that a text has the parts, one after the other.
func InOrder(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
	}
}
