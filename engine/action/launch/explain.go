package launch

import (
	"context"
	"strings"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/launcher"
)

// Handles reports whether actions of the named type run in a launcher.
func Handles(name string) bool { return types[name].plan != nil }

// Explain works out again an attempt's command line and whole configuration, from its files
// as they are now. It only reads. It masks the passwords that planning found; the caller masks the rest.
func Explain(ctx context.Context, s *settings.Settings, a *action.Attempt) (words []string, conf props.Map, err error) {
	e := &executor{shared: &shared{settings: s}, name: a.Body.Tag, kind: types[a.Body.Tag]}
	r, err := e.open(a)
	if err != nil {
		return nil, nil, fault(err)
	}
	p, err := r.newPlan(ctx)
	if err != nil {
		return nil, nil, fault(err)
	}
	r.site = nowhere{r.site}
	spec, err := p.complete(ctx)
	if err != nil {
		return nil, nil, fault(err)
	}
	places := strings.NewReplacer(launcher.WorkDir, "$PWD", launcher.HadoopClasspath, "$(hadoop classpath)")
	shown := func(text string) string { return places.Replace(secret.Replace(text, spec.Command.Secrets)) }
	for _, word := range append([]string{spec.Command.Program}, spec.Command.Args...) {
		words = append(words, shown(word))
	}
	conf = props.Map{}
	for name, value := range spec.Conf {
		conf[name] = shown(value)
	}
	return words, conf, nil
}
