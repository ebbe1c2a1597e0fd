package bundle

import (
	"context"

	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/secret"
)

// Secrets returns those of a bundle, and those that it gives its coordinators. They never change.
func (s *Service) Secrets(ctx context.Context, id string) ([]string, error) {
	found, err := store.Load[source](ctx, s.p.Records, sourceKey(id))
	if err != nil {
		return nil, err
	}
	secrets := secret.InProps(found.Conf)
	for _, member := range found.Coordinators {
		secrets = append(secrets, secret.InProps(member.Conf)...)
	}
	return secrets, nil
}
