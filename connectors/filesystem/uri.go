package filesystem

import (
	"path"
	"strings"
)

// URI is the parts of a URI as Hadoop's Path reads them: nothing is
// percent-encoded, and there is no query or fragment.
type URI struct {
	Scheme, Authority, Path string
}

// Parse splits a URI or a path. It puts the scheme in lower case, and cleans the path.
func Parse(uri string) URI {
	var u URI
	if colon := strings.IndexAny(uri, ":/"); colon > 0 && uri[colon] == ':' {
		u.Scheme, uri = strings.ToLower(uri[:colon]), uri[colon+1:]
	}
	if rest, ok := strings.CutPrefix(uri, "//"); ok {
		u.Authority, rest, _ = strings.Cut(rest, "/")
		uri = "/" + rest
	}
	if uri != "" {
		u.Path = path.Clean(uri)
	}
	return u
}

func (u URI) String() string {
	switch {
	case u.Scheme != "" && (u.Authority != "" || path.IsAbs(u.Path)):
		return u.Scheme + "://" + u.Authority + u.Path
	case u.Scheme != "":
		return u.Scheme + ":" + u.Path
	case u.Authority != "":
		return "//" + u.Authority + u.Path
	}
	return u.Path
}

// Join adds elements to the path of a URI.
func Join(uri string, elems ...string) string {
	u := Parse(uri)
	u.Path = path.Join(u.Path, path.Join(elems...))
	return u.String()
}

// Dir returns the URI of the folder that holds uri.
func Dir(uri string) string {
	u := Parse(uri)
	u.Path = path.Dir(u.Path)
	return u.String()
}

// Base returns the last element of a URI's path.
func Base(uri string) string { return path.Base(Parse(uri).Path) }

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

// IsS3 reports whether a scheme is one of S3's three.
func IsS3(scheme string) bool { return scheme == "s3" || scheme == "s3a" || scheme == "s3n" }

// within reports whether a clean, absolute path is dir or below it.
func within(dir, name string) bool {
	return dir == "/" || name == dir || strings.HasPrefix(name, dir+"/")
}
