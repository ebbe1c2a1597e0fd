// Package metastore finds and drops partitions, in a Hive metastore or in the Glue catalog.
package metastore

import (
	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/hpdl/diag"
)

const codeUnlisted = "E0901"

// Metastore is a catalog of partitions: a Hive metastore, or the Glue catalog.
type Metastore struct {
	// Addresses are Thrift addresses, host:port, tried in order. Without any,
	// the metastore's name is its address.
	Addresses []string `yaml:"addresses"`
	Glue      bool     `yaml:"glue"`
	// Region and CatalogID choose a Glue catalog other than the engine's own.
	Region    string `yaml:"region"`
	CatalogID string `yaml:"catalog_id"`
}

// Find returns the one among the listed metastores that the authority of an
// hcat:// URI names. An error is a *diag.Error.
func Find(listed map[string]Metastore, address string) (Metastore, error) {
	for name, m := range listed {
		if clusters.Authority(name) == clusters.Authority(address) {
			if !m.Glue && len(m.Addresses) == 0 {
				m.Addresses = []string{name}
			}
			return m, nil
		}
	}
	return Metastore{}, diag.Errorf(codeUnlisted, "%s is not a configured metastore: add it under `metastores` in howdah.yaml", diag.Quote(address))
}
