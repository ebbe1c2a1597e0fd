package hpdl_test

import (
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/hpdl"
)

func TestValidateWarnsOfExpressionsInCoordinatorsAndBundles(t *testing.T) {
	coordinator := func(frequency, value string) string {
		return `<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="c" frequency="` + frequency + `" start="${start}" end="${end}" timezone="UTC">
<action><workflow><app-path>${path}</app-path><configuration><property><name>a</name><value>` + value + `</value></property></configuration></workflow></action></coordinator-app>`
	}
	bundle := func(path string) string {
		return `<bundle-app xmlns="uri:oozie:bundle:0.2" name="b">
<coordinator name="c"><app-path>` + path + `</app-path></coordinator></bundle-app>`
	}
	for definition, want := range map[string]string{
		coordinator("${coord:days(1)}", "${coord:nominalTime()}"): "",
		coordinator("${coord:day(1)}", "x"):                       "did you mean `coord:days`?",
		coordinator("5", "${coord:days(1)}"):                      "no function named `coord:days` can be used here",
		coordinator("5", "${coord:dataIn()}"):                     "takes 1 argument(s), not 0",
		bundle("${bundle:conf('a.b')}"):                           "",
		bundle("${wf:user()}"):                                    "f.xml:2:23: warning: EL_ERROR: in `${wf:user()}`: no function named",
	} {
		_, problems := hpdl.Validate(builtin.Types.Language, "f.xml", []byte(definition))
		if got := problems.String(); problems.Err() != nil || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot %q, want %q", definition, got, want)
		}
	}
}
