package hpdl_test

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/hpdl"
	"github.com/howdah/howdah/hpdl/diag"
)

type definition struct{ name, source string }

func definitions(t *testing.T) []definition {
	t.Helper()
	var all []definition
	for _, file := range []string{"testdata/grammar.txt", "testdata/graph.txt"} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range strings.Split(string(data), "\n=== ")[1:] {
			name, source, _ := strings.Cut(section, "\n")
			all = append(all, definition{name, source})
		}
	}
	return all
}

func TestValidateReportsEachProblemOnItsLine(t *testing.T) {
	annotation := regexp.MustCompile(`<!--! (\S+) (.*) -->`)
	for _, d := range definitions(t) {
		t.Run(d.name, func(t *testing.T) {
			_, problems := hpdl.Validate(builtin.Types.Language, "f.xml", []byte(d.source))
			for i, line := range strings.Split(d.source, "\n") {
				want := annotation.FindStringSubmatch(line)
				if want == nil {
					continue
				}
				at := slices.IndexFunc(problems, func(p diag.Problem) bool {
					return p.Line == i+1 && strings.Contains(p.String(), ": "+want[1]+": ") && strings.Contains(p.String(), want[2])
				})
				if at < 0 {
					t.Errorf("line %d lacks %s", i+1, want[0])
				} else {
					problems = slices.Delete(problems, at, at+1)
				}
			}
			if len(problems) > 0 {
				t.Errorf("unexpected:\n%s", problems)
			}
		})
	}
}

func TestEveryProblemOfADamagedFileHasAPlace(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	token := regexp.MustCompile(`<[\w-]+[^<>]*/>|<[\w-]+>[^<>]*</[\w-]+>| [\w-]+="[^"]*"`)
	for _, d := range definitions(t) {
		spans := token.FindAllStringIndex(d.source, -1)
		for range 200 {
			cut, paste := spans[r.IntN(len(spans))], spans[r.IntN(len(spans))]
			source := d.source[:cut[0]] + strings.Repeat(d.source[paste[0]:paste[1]], r.IntN(3)) + d.source[cut[1]:]
			_, problems := hpdl.Validate(builtin.Types.Language, "f.xml", []byte(source))
			for _, p := range problems {
				if p.Line == 0 || p.Column == 0 || p.Code == "" && !p.Warning {
					t.Fatalf("%s in\n%s", p, source)
				}
			}
		}
	}
}
