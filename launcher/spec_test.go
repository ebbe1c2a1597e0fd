package launcher

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The first release wrote the file, so never write it again.
func TestASpecOfTheFirstReleaseIsReadWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/spec-format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	var spec Spec
	if err := Decode("the spec", data, &spec); err != nil {
		t.Fatal(err)
	}
	if uri, err := spec.Mounts.as(spec.User).Qualify("out"); uri != "hdfs://ns/user/ann/out" {
		t.Errorf("a relative path is %q: %v", uri, err)
	}
	if store, err := spec.Mounts.Metastore("glue"); store.CatalogID != "42" {
		t.Errorf("the catalog is %+v: %v", store, err)
	}

	written, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(jsonValue(t, data), jsonValue(t, written)); diff != "" {
		t.Errorf("written again (-was +is):\n%s", diff)
	}
}

func jsonValue(t *testing.T, data []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}
