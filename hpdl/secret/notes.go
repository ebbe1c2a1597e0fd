package secret

import (
	"context"

	"github.com/howdah/howdah/hpdl/props"
)

type listenerKey struct{}

// Listen returns a context under which Note passes secrets to notify.
func Listen(ctx context.Context, notify func(secrets []string)) context.Context {
	return context.WithValue(ctx, listenerKey{}, notify)
}

// Note gives the listener, if there is one, the secrets in properties that no record may ever
// hold, so that a refusal or a dry run that quotes them is masked too.
func Note(ctx context.Context, conf props.Map) {
	if notify, ok := ctx.Value(listenerKey{}).(func([]string)); ok {
		notify(InProps(conf))
	}
}
