package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/settings"
)

var settingsFlag = Flag{Name: "settings", Value: "FILE", Help: "Howdah's settings (default: $HOWDAH_SETTINGS, or ./howdah.yaml if it exists)"}

func loadSettings(c *Call) (*settings.Settings, error) {
	file := cmp.Or(c.Get(settingsFlag.Name), c.Getenv("HOWDAH_SETTINGS"))
	if _, err := os.Stat("howdah.yaml"); err == nil {
		file = cmp.Or(file, "howdah.yaml")
	}
	s, err := settings.Load(file, builtin.Types.Grants)
	if err != nil || s.LauncherDir != "" {
		return s, err
	}
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	s.LauncherDir = filepath.Dir(program)
	return s, err
}
