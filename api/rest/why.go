package rest

import (
	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/why"
)

func (c *call) why() error {
	text, err := why.Explain(c.ctx, c.Engine, c.id)
	if err != nil {
		return err
	}
	if c.InSafeMode(c.ctx) && !c.job.Finished() {
		text = "The system is in safe mode, in which nothing starts. " + text
	}
	return c.json(wire.Why{ID: c.id, Why: text})
}
