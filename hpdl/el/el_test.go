package el_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

type testEnv struct{ el.Scope }

func (testEnv) Now() time.Time {
	return time.Date(2024, 3, 1, 9, 5, 59, 0, time.FixedZone("", 330*60))
}

var errUnreachable = errors.New("the name node is down")

func newEnv() testEnv {
	return testEnv{el.Scope{
		Properties: map[string]string{
			"dir": "/data", "count": "12", "rate": "2.5", "queue.name": "etl", "app.1.class": "Main", "name-node": "nn",
			"markup": `</a><b c="&">`,
		},
		Constants: el.Sizes(nil),
		Functions: el.Basic(map[string]el.Function{
			"t:down":  {Call: func(el.Env, el.Args) (any, error) { return nil, errUnreachable }},
			"t:later": {Params: []el.Type{el.Int}, Call: func(_ el.Env, a el.Args) (any, error) { return el.DeferCall("t:later", a...), nil }},
		}),
	}}
}

func wantMistake(t *testing.T, err error, part string) {
	t.Helper()
	if diag.Code(err) != el.Code || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want %s with %q", err, el.Code, part)
	}
}

func TestExpressions(t *testing.T) {
	data, err := os.ReadFile("testdata/expressions.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(string(data), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		t.Run(line, func(t *testing.T) {
			if text, part, fails := strings.Cut(line, " !> "); fails {
				_, err := el.Evaluate(text, newEnv())
				wantMistake(t, err, part)
				return
			}
			text, want, _ := strings.Cut(line, " => ")
			if got, err := el.Evaluate(text, newEnv()); got != want || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestAFaultOfTheSurroundingsIsNoMistake(t *testing.T) {
	for _, text := range []string{"${concat(t:down(), 'a')}", "${t:later(1) ? t:down() : 1}"} {
		if _, err := el.Evaluate(text, newEnv()); !errors.Is(err, errUnreachable) || diag.Code(err) != "" {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestPlainTextAllocatesNothing(t *testing.T) {
	var env el.Env = newEnv()
	if n := testing.AllocsPerRun(10, func() { _, _ = el.Evaluate("/plain/$path", env) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	env := newEnv()
	env.Properties["big"] = strings.Repeat("x", 1<<20)
	for part, text := range map[string]string{
		"nested more than":   "${" + strings.Repeat("(", 1<<20),
		"more than 100 deep": "${" + strings.Repeat("-", 200) + "1}",
		"parts":              "${1" + strings.Repeat("+1", 1<<20) + "}",
		"longer than 16 MB":  strings.Repeat("${big}", 17),
		"result is longer":   "${replaceAll(big, '', big)}",
		"the result is":      "${appendAll('" + strings.Repeat("a,", 17) + "', big, ',')}",
		"handle more than":   "${big" + strings.Repeat(" += big", 100) + "}",
		"takes longer":       "${replaceAll('" + strings.Repeat("a", 60) + "', '(a+)+b', '')}",
		"10000 bytes":        "${replaceAll('a', big, '')}",
	} {
		_, err := el.Evaluate(text, env)
		if wantMistake(t, err, part); err != nil && len(err.Error()) > 600 {
			t.Errorf("%s: the message has %d bytes", part, len(err.Error()))
		}
	}
}

func TestEvaluateElement(t *testing.T) {
	evaluate := func(source string) (string, error) {
		doc, _ := xmldoc.Parse("", []byte(source))
		before := xmldoc.String(doc.Root)
		evaluated, err := el.EvaluateElement(doc.Root, newEnv())
		if xmldoc.String(doc.Root) != before {
			t.Errorf("%s was changed", source)
		}
		return strings.Join(strings.Fields(xmldoc.String(evaluated.Element)), " "), err
	}
	got, err := evaluate(`<r p="${markup}"><a>${markup}</a><!-- ${missing} --><a>${cou<!-- -->nt}</a><a><![CDATA[${1 < 2}]]></a><a>${'&lt;'}</a></r>`)
	want := `<r p="&lt;/a>&lt;b c=&quot;&amp;&quot;>"> <a>&lt;/a&gt;&lt;b c="&amp;"&gt;</a> <a>12</a> <a>true</a> <a>&lt;</a> </r>`
	if got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = evaluate(`<r>${2 &gt;= 1}</r>`)
	wantMistake(t, err, "write `ge`")
}

func TestCheckCallsNothing(t *testing.T) {
	const text = "${missing} ${t:down() ? a.b : trim(missing)}"
	wantMistake(t, el.Check("${false and nope()}", newEnv()), "no function named")
	if err := el.Check(strings.Replace(text, "a.b", "(a.b)", 1), newEnv()); err != nil {
		t.Error(err)
	}
}

func TestDeferredCallsKeepWhatIsKnown(t *testing.T) {
	got, err := el.Evaluate(`${dir}/${concat(t:later(count / 5), "it's")}`, newEnv())
	if want := `/data/${concat(t:later(2), 'it\'s')}`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func randomExpression(r *rand.Rand, depth int) string {
	pick := func(choices string) string {
		fields := strings.Fields(choices)
		return fields[r.IntN(len(fields))]
	}
	if depth == 0 {
		return pick(`0 3 2.5 -4 (1/0) null true false '' 'a\'b' '7' count rate missing t:later(2) t:later(count) t:later(-1)`)
	}
	a, b, c := randomExpression(r, r.IntN(depth)), randomExpression(r, depth-1), randomExpression(r, r.IntN(depth))
	switch r.IntN(8) {
	case 0:
		return pick("- ! empty") + " " + b
	case 1:
		return fmt.Sprintf("((%s eq 4) ? (%s) : %s)", a, b, c)
	case 2:
		return fmt.Sprintf("%s(%s, %s)", pick("concat firstNotNull"), a, b)
	case 3:
		return fmt.Sprintf("[%s, {'k': %s}['k']][1]", a, b)
	}
	return fmt.Sprintf("(%s %s %s)", a, pick("+ - * / mod eq ne < ge && or +="), b)
}

func TestTwoPhasesGiveTheResultOfOne(t *testing.T) {
	early, late := newEnv(), newEnv()
	late.Functions["t:later"] = el.Function{Params: []el.Type{el.Int}, Call: func(_ el.Env, a el.Args) (any, error) { return 2 * a.Int(0), nil }}
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := "${" + randomExpression(r, 3) + "}"
		want, wantErr := el.Evaluate(text, late)
		partial, err := el.Evaluate(text, early)
		got := ""
		if err == nil {
			got, err = el.Evaluate(partial, late)
		}
		if got != want || (err == nil) != (wantErr == nil) {
			t.Fatalf("%s gives %q, %v; by way of %s it gives %q, %v", text, want, wantErr, partial, got, err)
		}
	}
}

func TestDamagedExpressionsAreMistakes(t *testing.T) {
	const noise = "${}()[]'\"\\.:?,é“ 1e"
	r, env := rand.New(rand.NewPCG(3, 4)), newEnv()
	for range 10000 {
		text := []rune("${" + randomExpression(r, 2) + "}")
		text[r.IntN(len(text))] = []rune(noise)[r.IntN(len([]rune(noise)))]
		if _, err := el.Evaluate(string(text[:len(text)-r.IntN(2)*r.IntN(len(text))]), env); err != nil {
			wantMistake(t, err, "in `${")
		}
	}
}

func BenchmarkEvaluate(b *testing.B) {
	var env el.Env = newEnv()
	for b.Loop() {
		_, _ = el.Evaluate("${dir}/part/${concat(queue.name, count + 1)}", env)
	}
}
