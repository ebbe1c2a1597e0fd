package metastore

import (
	"net/url"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
)

const codeURI = "E0906"

// URI is hcat://host:port/database/table/key=value;key=value. The spec may
// leave keys out, or be missing, and there may be several hosts.
type URI struct {
	Servers         []string
	Database, Table string
	Spec            map[string]string
}

// Parse reads an hcat:// URI. An error is a *diag.Error.
func Parse(uri string) (URI, error) {
	bad := func(why string) (URI, error) {
		return URI{}, diag.Errorf(codeURI, "%s %s: write hcat://host:port/database/table/key=value;key=value", diag.Quote(uri), why)
	}
	scheme, rest, _ := strings.Cut(uri, "://")
	parts := strings.Split(strings.TrimRight(strings.ReplaceAll(rest, ",hcat://", ","), "/"), "/")
	if !strings.EqualFold(scheme, "hcat") || len(parts) < 3 || len(parts) > 4 || slices.Contains(parts, "") {
		return bad("is not a table or a partition")
	}
	h := URI{Servers: strings.Split(parts[0], ","), Database: strings.ToLower(parts[1]), Table: strings.ToLower(parts[2]), Spec: map[string]string{}}
	if strings.ContainsAny(h.Database+h.Table, "=;@#") {
		return bad("has no database or no table")
	} else if len(parts) == 3 {
		return h, nil
	}
	for _, pair := range strings.FieldsFunc(parts[3], func(c rune) bool { return c == ';' }) {
		key, escaped, _ := strings.Cut(pair, "=")
		value, err := url.PathUnescape(escaped)
		if key == "" || value == "" || err != nil {
			return bad("has " + diag.Quote(pair) + " in the place of key=value")
		}
		h.Spec[strings.ToLower(key)] = value
	}
	if len(h.Spec) == 0 {
		return bad("has an empty partition spec")
	}
	return h, nil
}

// ParseForDrop is Parse for what is to be dropped. It refuses a URI that may name
// a whole table only because a value came out empty.
func ParseForDrop(uri string) (URI, error) {
	h, err := Parse(uri)
	if err == nil && len(h.Spec) == 0 && strings.HasSuffix(uri, "/") {
		return URI{}, diag.Errorf(codeURI, "%s ends where a partition should follow; is a value empty? To drop the whole table, leave the last slash out", diag.Quote(uri))
	}
	return h, err
}
