package bundledef

import "github.com/howdah/howdah/hpdl/el"

// Language has the functions of a bundle's expressions, and no properties.
func Language() el.Env { return el.Scope{Functions: functions} }
