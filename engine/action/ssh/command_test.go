package ssh

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// element makes an <ssh> from tags and their texts.
func element(pairs ...string) *etree.Element {
	body := etree.NewElement("ssh")
	for pair := range slices.Chunk(pairs, 2) {
		xmldoc.AddChild(body, pair[0], pair[1])
	}
	return body
}

func TestCommandLine(t *testing.T) {
	for _, c := range []struct {
		elements []string
		want     string // the words, or "" for a refusal
	}{
		{[]string{"command", "ls -l", "args", "a  b", "args", "c"}, "ls|-l|a|b|c"},
		{[]string{"command", "echo", "args", `"Hello Oozie!" 'x'\y`}, "echo|Hello|Oozie!|xy"},
		{[]string{"command", "echo", "args", "$HOME * a&b ';'"}, "echo|$HOME|*|a&b|;"},
		{[]string{"command", "~/bin/run 'a b'", "arg", "c d", "arg", "", "arg", `"e f"`, "arg", `''`}, "./bin/run|a b|c d|e f|"},
		{[]string{"command", "run", "arg", `{"a": "b"}`, "arg", `"a" "b"`, "arg", `"`, "arg", "&&"}, `run|{"a": "b"}|"a" "b"|"|&&`},
		{[]string{"command", "sh -c 'a; b'", "arg", "c"}, "sh|-c|a; b|c"},
		{[]string{"command", "cd x; ./run"}, ""},
		{[]string{"command", "$HOME/run"}, "./run"},
		{[]string{"command", "$SPARK_HOME/run"}, ""},
		{[]string{"command", "rm", "args", "x && ls y"}, ""},
		{[]string{"command", "run", "args", "2>&1"}, ""},
		{[]string{"command", "echo", "args", "it's"}, ""},
		{[]string{"command", " ", "args", "rm"}, ""},
	} {
		if argv, err := commandLine(element(c.elements...)); strings.Join(argv, "|") != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%q: got %q, %v", c.elements, argv, err)
		}
	}
}

func TestQuotedTextReachesShUnchanged(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("a '\"\\$`(){};&|*~#!\n\té")
	script, want := `printf '%s/'`, ""
	for range 300 {
		text := make([]rune, random.IntN(8))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		script, want = script+" "+quote(string(text)), want+string(text)+"/"
	}
	if got, err := exec.Command("sh", "-c", script).Output(); string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefusalsBeforeConnecting(t *testing.T) {
	conf := &settings.Settings{Grants: map[string]settings.Grant{"ann": {Actions: map[string][]string{"ssh": {"etl@edge.invalid"}}}},
		SSH: settings.SSH{KeyFile: t.TempDir() + "/absent"}}
	for host, want := range map[string]string{
		"edge.invalid": "NOT_GRANTED", "root@edge.invalid": "NOT_GRANTED", "etl@edge.invalid:2222": "NOT_GRANTED",
		"-p 22 etl@edge invalid": "BAD_HOST", "": "BAD_HOST", "etl@edge.invalid": "AUTH_FAILED",
	} {
		a := &action.Attempt{Job: action.Job{User: "ann"}, Body: element("host", host, "command", "true")}
		e := Type.New(&action.Host{Settings: conf}).(action.External)
		_, err := e.Start(t.Context(), a)
		if fault, ok := errors.AsType[*action.Fault](err); !ok || fault.Code != want {
			t.Errorf("%q: got %v, want %s", host, err, want)
		}
		if err := e.Release(t.Context(), a); err != nil {
			t.Errorf("%q: releasing what never started: %v", host, err)
		}
	}
}
