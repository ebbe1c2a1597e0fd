package rest

import (
	"path"
	"regexp"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/connectors/filesystem"
)

var sharelibVersion = regexp.MustCompile(`/lib_\d{14}$`)

// sharelib returns the folder of the sharelib's newest version, as the caller sees it, or "" if none is configured.
func (c *call) sharelib() (string, error) {
	root := c.Settings.Sharelib
	if root == "" {
		return "", nil
	}
	if c.User == "" {
		return "", errUnnamed
	}
	versions, err := c.Files.As(c.User).List(c.ctx, root)
	for _, version := range versions {
		if version.Dir && sharelibVersion.MatchString(version.URI) {
			root = version.URI
		}
	}
	return root, err
}

func (c *call) listSharelib() error {
	wanted, err := regexp.Compile("^(?:" + c.param("lib") + ")$")
	if err != nil {
		return invalid("lib", c.param("lib"), err.Error())
	}
	root, err := c.sharelib()
	var folders []filesystem.Info
	if err == nil && root != "" {
		folders, err = c.Files.As(c.User).List(c.ctx, root)
	}
	if err != nil {
		return err
	}
	out := wire.Sharelib{Libraries: []wire.Library{}}
	for _, folder := range folders {
		library := wire.Library{Name: path.Base(folder.URI)}
		if !folder.Dir || c.param("lib") != "" && !wanted.MatchString(library.Name) {
			continue
		}
		if c.param("lib") != "" {
			library.Files, err = c.filesBelow(folder.URI)
			if err != nil {
				return err
			}
		}
		out.Libraries = append(out.Libraries, library)
	}
	return c.json(out)
}

func (c *call) filesBelow(folder string) ([]string, error) {
	files := []string{}
	entries, err := c.Files.As(c.User).List(c.ctx, folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		below := []string{entries[i].URI}
		if entries[i].Dir {
			below, err = c.filesBelow(entries[i].URI)
		}
		files = append(files, below...)
	}
	return files, err
}

// updateSharelib only reports: each action looks for the newest version as it starts.
func (c *call) updateSharelib() error {
	update := map[string]string{"host": c.ownURL(), "status": "Successful"}
	root, err := c.sharelib()
	switch {
	case err != nil:
		update["status"] = err.Error()
	case root != "":
		update["sharelibDirOld"], update["sharelibDirNew"] = root, root
	}
	if c.param("allservers") == "true" {
		return c.json([]wire.SharelibUpdate{{Update: update}})
	}
	return c.json(wire.SharelibUpdate{Update: update})
}
