package paths

import (
	"net/url"
	"path"
	"strings"

	"github.com/howdah/howdah/hpdl/xmldoc"
)

// IsRelative reports whether a reference has neither a scheme nor an absolute path.
func IsRelative(reference string) bool {
	u := Parse(reference)
	return u.Scheme == "" && !path.IsAbs(u.Path)
}

// Home returns the path of a user's home folder on a cluster.
func Home(user string) string { return path.Join("/user", user) }

// InHome starts a relative path at the user's home, as Hadoop does. An absolute one stays as it is.
func InHome(user, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(Home(user), name)
}

// InFolder starts a relative reference at a folder, as a coordinator does with its includes.
// Any other reference stays as it is, so an absolute one is on the default filesystem.
func InFolder(folder, reference string) string {
	if IsRelative(reference) {
		return Join(folder, reference)
	}
	return reference
}

// Resolve returns what ref means from the folder base: itself if it has a
// scheme, a path on base's filesystem if it is absolute, and else one below base.
func Resolve(base, ref string) string {
	u, from := Parse(ref), Parse(base)
	switch {
	case u.Scheme != "":
	case u.Authority != "":
		u.Scheme = from.Scheme
	case path.IsAbs(u.Path):
		u.Scheme, u.Authority = from.Scheme, from.Authority
	default:
		return Join(base, u.Path)
	}
	return u.String()
}

// SplitLink reads an entry of <file> or <archive>: a path, and after a # its name in the
// working directory. It decodes %20 and the like, since Oozie takes the entry for a URI.
func SplitLink(entry string) (file, name string) {
	file, name, _ = strings.Cut(xmldoc.Trim(entry), "#")
	return unescape(file), unescape(name)
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
