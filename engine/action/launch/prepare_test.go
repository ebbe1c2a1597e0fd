package launch

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/localstack/testbed/tools"
)

func TestPrepareLeavesTheDataFolderAlone(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	r.settings.DataDir = filepath.Join(paths.Parse(r.app).Path, "srv/data")
	r.settings.LocalDir = filepath.Join(r.settings.DataDir, "local")
	r.write("srv/a", "")
	r.write("srv/data/store", "")
	for _, name := range []string{"srv", "srv/*", "srv/data/store", "srv/data/local/attempts/*"} {
		r.script("true", `<prepare><delete path="APP/`+name+`"/></prepare>`).start().fails("JA018", "data folder")
	}
	if !r.exists("APP/srv/a") || !r.exists("APP/srv/data/store") {
		t.Error("prepare deleted something")
	}

	// The engine still keeps a killed action's output there, and removes its folder.
	x := r.script("echo begun; touch SCRATCH/begun; sleep 60").start()
	r.await("the command", func() bool { return r.exists("file://SCRATCH/begun") })
	x.release()
	if wantAll(t, x.log(), "begun"); r.exists(x.stored().Dir) {
		t.Error("the attempt's folder is left")
	}
}

// wantModes has prepare and git make folders and files, and checks their modes.
func (r *rig) wantModes(folder, conf string, folders, files fs.FileMode) {
	r.t.Helper()
	r.try(`<git><prepare><mkdir path="APP/` + folder + `/made"/></prepare>` + conf + `<git-uri>file://` + tools.Repository(r.t) +
		`</git-uri><destination-uri>APP/` + folder + `/clone</destination-uri></git>`).succeed()
	for name, want := range map[string]fs.FileMode{"": folders, "made": folders, "clone/.git": folders, "clone/branch": files} {
		info, err := r.files.Stat(r.t.Context(), paths.Join(r.app, folder, name))
		r.must(err)
		if info.Mode != want {
			r.t.Errorf("%s has mode %o, want %o", info.URI, info.Mode, want)
		}
	}
}

func TestPrepareAndUploadsFollowTheActionsUmask(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	r.wantModes("plain", "", 0o755, 0o644)
	r.wantModes("shared", configuration(clusters.UmaskProperty, "007"), 0o770, 0o660)
	r.script("true", configuration(clusters.UmaskProperty, "tight"), `<prepare><mkdir path="APP/new"/></prepare>`).
		start().fails("JA018", clusters.UmaskProperty, "tight")
}
