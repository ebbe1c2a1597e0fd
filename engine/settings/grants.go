package settings

import (
	"path"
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

// MayUseSSH reports whether user may log in to an account at a host, which is
// host or host:port.
func (s *Settings) MayUseSSH(user, account, host string) bool {
	return s.granted(user, func(g Grant) []string { return g.SSH }, func(target string) bool {
		at := strings.LastIndex(target, "@")
		return at >= 0 && target[:at] == account &&
			strings.EqualFold(strings.TrimSuffix(target[at+1:], ":22"), strings.TrimSuffix(host, ":22"))
	})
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
