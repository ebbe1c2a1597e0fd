package filesystem

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/connectors/metastore"
	"github.com/howdah/howdah/hpdl/diag"
)

// catalogTimeout bounds one request to a catalog. Dropping a partition may delete its data.
const catalogTimeout = 2 * time.Minute

// catalog is one table of a metastore. Its methods give fs.ErrNotExist if there is no such table.
type catalog interface {
	partitionKeys(ctx context.Context) ([]string, error)
	// partitions returns the values of at least those partitions that have the
	// wanted ones, where "" stands for any.
	partitions(ctx context.Context, keys, wanted []string) ([][]string, error)
	dropPartitions(ctx context.Context, partitions [][]string) error
	dropTable(ctx context.Context) error
	close()
}

// hcatURI is hcat://host:port/database/table/key=value;key=value. The spec may
// leave keys out, or be missing, and there may be several hosts.
type hcatURI struct {
	servers         []string
	database, table string
	spec            map[string]string
}

func parseHCat(uri string) (hcatURI, error) {
	bad := func(why string) (hcatURI, error) {
		return hcatURI{}, diag.Errorf(codeURI, "%s %s: write hcat://host:port/database/table/key=value;key=value", diag.Quote(uri), why)
	}
	scheme, rest, _ := strings.Cut(uri, "://")
	parts := strings.Split(strings.TrimRight(strings.ReplaceAll(rest, ",hcat://", ","), "/"), "/")
	if !strings.EqualFold(scheme, "hcat") || len(parts) < 3 || len(parts) > 4 || slices.Contains(parts, "") {
		return bad("is not a table or a partition")
	}
	h := hcatURI{servers: strings.Split(parts[0], ","), database: strings.ToLower(parts[1]), table: strings.ToLower(parts[2]), spec: map[string]string{}}
	if strings.ContainsAny(h.database+h.table, "=;@#") {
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
		h.spec[strings.ToLower(key)] = value
	}
	if len(h.spec) == 0 {
		return bad("has an empty partition spec")
	}
	return h, nil
}

// atTable runs an operation on the table that an hcat:// URI names.
func (v view) atTable(ctx context.Context, op, uri string, do func(catalog, hcatURI) error) error {
	h, err := parseHCat(uri)
	if err != nil {
		return err
	}
	var store metastore.Metastore
	var addresses []string
	for _, server := range h.servers {
		store, err = v.site.Metastore(server)
		if err != nil {
			return err
		}
		addresses = append(addresses, store.Addresses...)
	}
	var c catalog
	switch {
	case !store.Glue:
		c, err = dialHive(ctx, addresses, v.user, h)
	case !v.site.MayUseGlue(v.user, h.database):
		return denied(uri, "database %s is not among the `glue` grants of user %s in howdah.yaml", h.database, v.user)
	default:
		c, err = openGlue(ctx, &v.aws, store, h)
	}
	if err != nil {
		return pathError(op, uri, err)
	}
	defer c.close()
	return pathError(op, uri, do(c, h))
}

func (v view) PartitionExists(ctx context.Context, uri string) (exists bool, err error) {
	err = v.atTable(ctx, "look for", uri, func(c catalog, h hcatURI) error {
		found, err := matchingPartitions(ctx, c, h)
		exists = err == nil && (len(found) > 0 || len(h.spec) == 0)
		return unlessAbsent(err)
	})
	return exists, err
}

func (v view) DropPartitions(ctx context.Context, uri string) error {
	if h, err := parseHCat(uri); err == nil && len(h.spec) == 0 && strings.HasSuffix(uri, "/") {
		return diag.Errorf(codeURI, "%s ends where a partition should follow; is a value empty? To drop the whole table, leave the last slash out", diag.Quote(uri))
	}
	return v.atTable(ctx, "drop", uri, func(c catalog, h hcatURI) error {
		if len(h.spec) == 0 {
			return unlessAbsent(c.dropTable(ctx))
		}
		found, err := matchingPartitions(ctx, c, h)
		if err != nil {
			return err
		}
		return c.dropPartitions(ctx, found)
	})
}

func matchingPartitions(ctx context.Context, c catalog, h hcatURI) ([][]string, error) {
	keys, err := c.partitionKeys(ctx)
	if err != nil || len(h.spec) == 0 {
		return nil, err
	}
	wanted := make([]string, len(keys))
	for key, value := range h.spec {
		i := slices.IndexFunc(keys, func(own string) bool { return strings.EqualFold(own, key) })
		if i < 0 {
			return nil, refusef("the table has no partition key %s; it has [%s]", diag.Quote(key), strings.Join(keys, ", "))
		}
		wanted[i] = value
	}
	// A catalog may read a value as a pattern or a number, so only an exact match counts.
	found, err := c.partitions(ctx, keys, wanted)
	return slices.DeleteFunc(found, func(values []string) bool {
		return !slices.EqualFunc(values, wanted, func(value, want string) bool { return want == "" || value == want })
	}), err
}

func absent(message string) error { return fmt.Errorf("%w: %s", fs.ErrNotExist, message) }
