package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/access"
)

// safeModeCommands are those that an administrator may give in safe mode, to choose what goes on afterwards.
var safeModeCommands = []string{"kill", "suspend", "resume", "change", "ignore", "update", "sla-enable", "sla-disable", "sla-change"}

func (c *call) systemMode() error {
	if c.Damage != nil {
		if err := c.Damage(); err != nil {
			return failure(http.StatusServiceUnavailable, "E0603", "%v", err)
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
	return c.SetMode(c.ctx, mode, c.user)
}

// checkSystemMode refuses a command, or with "" a new job, that the system mode does not allow the caller.
func (c *call) checkSystemMode(command string) error {
	mode, err := access.LoadMode(c.ctx, c.Records)
	if err != nil || mode.Name == access.Normal {
		return err
	}
	if mode.Name == access.SafeMode && c.Settings.IsAdmin(c.user) && slices.Contains(safeModeCommands, command) {
		return nil
	}
	why := fmt.Sprintf("%s set it to %s at %s. %s", cmp.Or(mode.User, "the server"), mode.Name, c.time(mode.Since).Text(), mode.Advice())
	return failure(http.StatusServiceUnavailable, "E0002", "System is in safe mode: %s", strings.TrimSpace(why))
}
