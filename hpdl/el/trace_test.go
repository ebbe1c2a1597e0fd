package el_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// tracedEnv gives properties with their traces, as a job's language does.
type tracedEnv struct{ conf props.Traced }

func (e tracedEnv) Variable(name string) (any, bool) {
	_, ok := e.conf.Values[name]
	return e.conf.Part(name), ok
}

func (tracedEnv) Function(name string) (el.Function, bool) {
	f, ok := el.Basic(nil)[name]
	return f, ok
}

func (tracedEnv) Names() (variables, functions []string) { return nil, nil }

func TestPathsThatAnExpressionHasWidened(t *testing.T) {
	conf, err := props.Traced{Values: props.Map{
		"base": "/lake", "slashed": "/lake/", "glob": "2027-*", "none": "", "blank": " \n", "day": "01",
		"up": "..", "here": ".", "upTwice": "../..", "sibling": "../x", "back": "x/..", "inner": "/a/../b", "parent": "/app/..",
		"built": "${base}/${none}", "deep": "${built}", "suffixed": "${base}/t${none}", "climbs": "${base}/${up}/x",
	}}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"${base}/${none}":                            "`${none}` is empty, which leaves a segment empty in `/lake/`",
		"${base}/${null}/raw":                        "`${null}` is empty",
		"${base}/${blank}":                           "`${blank}` is empty",
		"${none}/tmp":                                "`${none}` is empty",
		"${none}":                                    "`${none}` is empty",
		"${slashed}${none}":                          "`${none}` is empty",
		"${base}/${none}${none}/":                    "`${none}` is empty",
		"${base}/${true ? '' : day}":                 "`${true ? '' : day}` is empty",
		"${base}/${none}*":                           "beside a wildcard",
		"${base}/day=${none}-??":                     "beside a wildcard",
		"${base}/${glob}${none}":                     "beside a wildcard",
		"${base}/{a/b,c/x${none},d/e}":               "beside a wildcard",
		"hcat://m/db/t/day=${none};zone=eu":          "`${none}` is empty",
		"hcat://m/db/t/day=1;${none}":                "`${none}` is empty",
		"${base}/${up}":                              "`${up}` makes a segment `..`",
		"${base}/${here}/x":                          "`${here}` makes a segment `.`",
		"${base}/.${none}":                           "`${none}` makes a segment `.`",
		"${base}/${here}${here}/x":                   "makes a segment `..`",
		"${base}/${upTwice}":                         "makes a segment `..`",
		"${base}/${sibling}":                         "makes a segment `..`",
		"${base}/${back}/":                           "makes a segment `..`",
		"${deep}":                                    "`${none}`, of which the property `built` was made, is empty",
		"${suffixed}*":                               "beside a wildcard",
		"${climbs}":                                  "`${up}`, of which the property `climbs` was made, makes",
		"${concat(base, concat('/', null))}":         "is empty",
		"${base += '/' += none}":                     "`${none}` is empty",
		"${trim(built)}":                             "`${none}`",
		"${firstNotNull(null, built)}":               "`${none}`",
		"${true ? built : base}":                     "`${none}`",
		"${replaceAll(built, '^/lake', '/pond/ok')}": "`${none}`",

		"${base}/t${none}": "", "${base}/${none}t/*": "", "${base}${none}/x": "", "${base}/day=${none}": "", "${suffixed}": "",
		"${slashed}": "", "${slashed}/x": "", "${base}/${glob}": "", "${base}/../x": "", "${inner}": "", "${parent}/out": "",
		"${base}/${empty none ? day : none}": "", "${base}/x${up}": "", "${concat(base, '/')}": "", "hcat://m/db/t/day=${day}": "",
	} {
		trace, err := el.Trace(path, tracedEnv{conf})
		if err != nil {
			t.Fatal(err)
		}
		err = trace.CheckRemovable()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestATraceSpellsWhatPlainStringsGive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	word := func() string { return pick("", " ", "a", "/", "é", "è", "&amp;", "&", "..", "ab") }
	var expression func(depth int) string
	expression = func(depth int) string {
		if depth == 0 {
			return pick("a", "b", "c", "null", "'"+word()+word()+"'")
		}
		x, y := expression(depth-1), expression(random.IntN(depth))
		return pick("concat("+x+", "+y+")", "("+x+" += "+y+")", "trim("+x+")", "firstNotNull("+x+", "+y+")",
			"replaceAll("+x+", '"+pick("a", "é", "^", "$", "/+", ".")+"', '"+word()+"')", "(empty a ? ("+x+") : "+y+")", "appendAll("+x+", 'z', '/')")
	}
	for range 3000 {
		conf, err := props.Traced{Values: props.Map{"a": word() + word(), "b": word() + "${a}" + word(), "c": "${b}" + word() + "${a}"}}.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		text := word() + "${" + expression(random.IntN(4)) + "}" + word()
		for _, evaluate := range []func(string, el.Env) (string, error){el.Evaluate, el.EvaluateXML} {
			want, wantErr := evaluate(text, el.Scope{Properties: conf.Values, Functions: el.Basic(nil)})
			got, err := evaluate(text, tracedEnv{conf})
			if got != want || err != nil || wantErr != nil {
				t.Fatalf("%s with %q: got %q, %v; want %q, %v", text, conf.Values, got, err, want, wantErr)
			}
		}
	}
}

func TestValuesAreDecodedOnceAsTheyEnterXML(t *testing.T) {
	for value, want := range map[string]string{
		"a&amp;b": "a&b", "a&amp;amp;b": "a&amp;b", "&#38;&#x26;&lt;&gt;&apos;&quot;": `&&<>'"`, "x<![CDATA[&amp;<]]>y": "x&amp;<y",
		"a&b": "a&b", "a&amp;b&c": "a&amp;b&c", "&nbsp;": "&nbsp;", "<i>&amp;</i>": "<i>&amp;</i>", "1 < 2": "1 < 2", "&amp;]]>": "&amp;]]>",
	} {
		doc, _ := xmldoc.Parse("", []byte(`<r p="${v}"><text>${concat(v, '&amp;amp;')}</text><raw><![CDATA[${v}]]></raw></r>`))
		got, err := el.EvaluateElement(doc.Root, el.Scope{Properties: props.Map{"v": value}, Functions: el.Basic(nil)})
		if err != nil {
			t.Fatal(err)
		}
		if got.SelectAttrValue("p", "") != want || xmldoc.Text(got.Element, "text") != want+"&amp;" || xmldoc.Text(got.Element, "raw") != value {
			t.Errorf("%s became %s, want %s", value, xmldoc.String(got.Element), want)
		}
	}
}
