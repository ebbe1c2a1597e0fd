package settings

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// anyone is the wildcard in lists of users.
const anyone = "*"

// HasLocal reports whether anyone may use the engine's own machine.
func (s *Settings) HasLocal() bool { return s.LocalDir != "" }

// MayUseLocal reports whether user may use the engine's own machine: file://
// and the resource manager named local.
func (s *Settings) MayUseLocal(user string) bool { return s.HasLocal() && s.IsAdmin(user) }

// MayActAs reports whether user may make a request as another, with doAs.
func (s *Settings) MayActAs(user, other string) bool {
	allowed := s.ProxyUsers[user]
	return user == other || slices.Contains(allowed, other) || slices.Contains(allowed, anyone) && !s.IsAdmin(other)
}

// MayUseS3 reports whether user may reach a path in a bucket. A granted prefix
// is a folder: s3://b/team covers /team/x, and not /team2.
func (s *Settings) MayUseS3(user, bucket, name string) bool {
	wanted := bucket + path.Clean("/"+name) + "/"
	return s.granted(user, func(g Grant) []string { return g.S3 }, func(prefix string) bool {
		_, folder, ok := strings.Cut(prefix, "://")
		return ok && strings.HasPrefix(wanted, strings.TrimSuffix(folder, "/")+"/")
	})
}

// ActionGrant is a list that an action type adds to each user's grants.
type ActionGrant struct {
	Key string
	// Form is what each entry must match, and Wanted says so in words, such as "a target, such as user@host".
	Form   *regexp.Regexp
	Wanted string
}

// Allows reports whether user is an administrator, or has an entry in this list that covers what they ask for.
func (a ActionGrant) Allows(s *Settings, user string, covers func(entry string) bool) bool {
	return s.granted(user, func(g Grant) []string { return g.Actions[a.Key] }, covers)
}

// MayUseGlue reports whether user may read and drop partitions in a Glue database.
func (s *Settings) MayUseGlue(user, database string) bool {
	return s.granted(user, func(g Grant) []string { return g.Glue }, func(name string) bool {
		return strings.EqualFold(name, database)
	})
}

func (s *Settings) granted(user string, list func(Grant) []string, covers func(string) bool) bool {
	return s.IsAdmin(user) ||
		slices.ContainsFunc(list(s.Grants[user]), covers) ||
		slices.ContainsFunc(list(s.Grants[anyone]), covers)
}
