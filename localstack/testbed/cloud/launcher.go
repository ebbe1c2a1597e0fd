package cloud

import "github.com/howdah/howdah/launcher"

// The resource manager named local starts this program again as an action's launcher.
// That is seen to here, since a test binary that forgot to would run its tests without end.
func init() {
	launcher.RunIfAsked()
}
