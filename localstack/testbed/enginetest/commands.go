package enginetest

import (
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/access"
)

// Give gives a job a command as User.
func (w *World) Give(id string, command engine.Command) error { return w.GiveAs(User, id, command) }

// GiveAs gives a job a command as the API would, with the checks of rights and system mode.
func (w *World) GiveAs(user, id string, command engine.Command) error {
	h, err := w.Header(w.Ctx, id)
	if err != nil {
		return err
	}
	_, err = w.Command(w.Ctx, access.Caller{User: user, Operation: "test"}, h, command)
	return err
}
