package filesystem

import "github.com/howdah/howdah/hpdl/paths"

// URI and these functions are in package paths.
type URI = paths.URI

var (
	Parse   = paths.Parse
	Join    = paths.Join
	Dir     = paths.Dir
	Base    = paths.Base
	Resolve = paths.Resolve
	IsS3    = paths.IsS3
	within  = paths.Within
)
