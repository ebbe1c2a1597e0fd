package rest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/howdah/howdah/api/httperror"
	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/access"
)

func (c *call) systemMode() error {
	if c.Damage != nil {
		if err := c.Damage(); err != nil {
			return httperror.New(http.StatusServiceUnavailable, "E0603", "%v", err)
		}
	}
	mode, err := access.LoadMode(c.ctx, c.Records)
	if err != nil {
		return err
	}
	if c.version == 0 {
		return c.json(map[string]bool{"safeMode": mode.Name != access.Normal})
	}
	return c.json(wire.SystemMode{Mode: mode.Name, Advice: mode.Advice()})
}

func (c *call) setSystemMode() error {
	// Version 0 has a switch in place of the modes.
	mode := cmp.Or(c.param("systemmode"), map[string]string{"true": "NOWEBSERVICE", "false": access.Normal}[c.param("safemode")])
	if !slices.Contains(wire.SystemModes, mode) {
		return invalid("systemmode", mode, "the modes are "+strings.Join(wire.SystemModes, ", "))
	}
	return c.SetMode(c.ctx, mode, c.User)
}
