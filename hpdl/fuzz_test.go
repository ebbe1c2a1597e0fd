package hpdl_test

import (
	"math/rand/v2"
	"testing"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/hpdl"
	"github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

func FuzzValidate(f *testing.F) {
	f.Add(workflowtest.Random(rand.New(rand.NewPCG(4, 4)), func(string) string { return `<fs><mkdir path="${a}"/></fs>` }))
	f.Add(`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" frequency="0 1 * * *" start="${s}" end="${e}" timezone="UTC"><action><workflow><app-path>p</app-path></workflow></action></coordinator-app>`)
	f.Add(`<bundle-app xmlns="uri:oozie:bundle:0.2" name="b"><coordinator name="c"><app-path>p</app-path></coordinator></bundle-app>`)
	f.Fuzz(func(t *testing.T, definition string) {
		_, problems := hpdl.Validate(builtin.Types.Language, "f.xml", []byte(definition))
		for _, problem := range problems {
			if problem.File != "f.xml" || problem.Message == "" || problem.Code == "" && !problem.Warning {
				t.Errorf("%#v does not say what is wrong, and where", problem)
			}
		}
	})
}
