//go:build integration && shared

package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah/howdah/cli/check"
	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
)

// TestCorpus runs other people's applications of several levels, each with the
// properties that it has or else those that a check says it needs.
func TestCorpus(t *testing.T) {
	corpus, err := filepath.Abs("../../../shared/corpus")
	if err != nil {
		t.Fatal(err)
	}
	const (
		google   = "GoogleCloudPlatform+oozie-to-airflow/examples/"
		gbif     = "gbif+occurrence/occurrence-download/src/main/resources/"
		prepared = "download_prepare=ok:download_key=k,is_small_download=false,download_table_name=d,core_term_name=Occurrence,table_name=t," +
			"hive_query=true,hive_db=db,has_verbatim_extensions=false,search_query=q,verbatim_extensions=none"
	)
	iis := func(module, source, name string) string {
		return "openaire+iis/iis-wf/iis-wf-" + module + "/src/" + source + "/resources/eu/dnetlib/iis/wf/" + name + "/oozie_app"
	}
	hours := map[string]string{}
	for _, at := range strings.Fields("00/20 00/40 01/00 01/20 01/40 02/00") {
		hours["hdfs/user/alice/examples/input-data/rawLogs/2010/01/01/"+at+"/_SUCCESS"] = ""
	}
	for name, c := range map[string]struct {
		app   string
		conf  props.Map
		mocks []string
		// builds stands in for a build that copies one application into another.
		builds map[string]string
		seed   map[string]string
		status job.Status
		shows  string
	}{
		"oozie subwf":  {app: "apache+oozie/apps/subwf", shows: "subworkflow-node / mr-node  (map-reduce, mocked)"},
		"oozie bundle": {app: "apache+oozie/apps/bundle", seed: hours, shows: "coord-1@2 / aggregator  (map-reduce, mocked)"},
		"google subwf": {app: google + "subwf/hdfs", builds: map[string]string{"/user/alice/x/apps/pig": google + "pig/hdfs"}, shows: "subworkflow-node / pig-node  (pig, mocked)"},
		"google demo":  {app: google + "demo/hdfs", builds: map[string]string{"/user/alice/x/apps/childwf": google + "childwf/hdfs"}, shows: "OK           subworkflow-node / end"},
		"gbif download": {app: gbif + "download-workflow", conf: props.Map{"download_format": "DWCA"}, mocks: []string{prepared},
			shows: "OK           dwca_download / end"},
		"gbif download that fails": {app: gbif + "download-workflow", conf: props.Map{"download_format": "SIMPLE_CSV"}, mocks: []string{prepared, "from_hive_*=error"},
			status: job.Killed, shows: "not sent: mail to informatics@gbif.org"},
		"gbif regular download": {app: gbif + "regular-download-workflow", mocks: []string{prepared}, shows: "OK           simple_avro_download / end"},
		"iis citation collapser": {app: iis("collapsers", "test", "collapsers/citation/default"),
			builds: map[string]string{"citation_collapser": iis("collapsers", "main", "collapsers/citation")}, shows: "OK           citation_collapser / end"},
		"iis basic collapser": {app: iis("collapsers", "test", "collapsers/basic_collapser/default"),
			builds: map[string]string{"basic_collapser": iis("collapsers", "main", "collapsers/basic_collapser")}, shows: " / end"},
		"iis union": {app: iis("transformers", "test", "transformers/common/union/with_report"),
			builds: map[string]string{"union": iis("transformers", "main", "transformers/common/union")}, shows: " / end"},
		"iis existence filter": {app: iis("transformers", "test", "transformers/common/existencefilter/sampledataproducer"),
			builds: map[string]string{"existencefilter": iis("transformers", "main", "transformers/common/existencefilter")}, shows: " / end"},
		"iis projects, three levels": {app: iis("referenceextraction", "test", "referenceextraction/project/main/sampletest"),
			builds: map[string]string{
				"referenceextraction_project":                                 iis("referenceextraction", "main", "referenceextraction/project/main"),
				"referenceextraction_project/sqlite_builder":                  iis("referenceextraction", "main", "referenceextraction/project/sqlite_builder"),
				"referenceextraction_project/main_sqlite":                     iis("referenceextraction", "main", "referenceextraction/project/main_sqlite"),
				"referenceextraction_project/tara_main":                       iis("referenceextraction", "main", "referenceextraction/project/tara_main"),
				"referenceextraction_project/funder_report":                   iis("referenceextraction", "main", "referenceextraction/project/funder_report"),
				"referenceextraction_project/transformers_common_union_dedup": iis("transformers", "main", "transformers/common/uniondedup"),
			}, mocks: []string{"project_filter=ok"}, shows: "referenceextraction_project / main_sqlite / end"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(corpus, c.app)
			r := rehearsal{rules: c.mocks}
			r.Dir = write(t, c.seed)
			for uri, local := range c.builds {
				if !strings.HasPrefix(uri, "/") {
					uri = "/apps/oozie_app/" + uri
				}
				r.Mounts = append(r.Mounts, checkout.Mount{URI: uri, Local: filepath.Join(corpus, local)})
			}
			if data, err := os.ReadFile(filepath.Join(dir, "job.properties")); err == nil {
				if r.conf, err = props.ParseProperties("job.properties", data); err != nil {
					t.Fatal(err)
				}
			} else {
				r.conf = props.Merge(needed(t, dir, r.Mounts), c.conf)
			}
			if c.status == "" {
				c.status = job.Succeeded
			}
			inOrder(t, r.run(t, dir, c.status), c.shows)
		})
	}
}

// needed makes up a value for each property that a check asks for.
func needed(t *testing.T, dir string, mounts []checkout.Mount) props.Map {
	known := props.Map{"user.name": "alice", "examplesRoot": "x"}
	report, err := check.Paths([]string{filepath.Join(dir, "workflow.xml")}, check.Options{Settings: settings.Default(), Conf: known, Mounts: mounts})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range report.Applications[0].Needed.Properties {
		switch lower := strings.ToLower(name); {
		case strings.HasSuffix(lower, "namenode"):
			known[name] = "hdfs://prod:8020"
		case strings.HasSuffix(lower, "dir") || strings.HasSuffix(lower, "path"):
			known[name] = "/" + name
		default:
			known[name] = "1024"
		}
	}
	return known
}
