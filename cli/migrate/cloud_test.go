//go:build integration

package migrate_test

import (
	"testing"

	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/testbed/cloud"
)

func TestImportOnAWS(t *testing.T) {
	t.Parallel()
	s, config := newApplications(t), settings.Default()
	config.Admins, config.LocalDir = []string{"ann"}, t.TempDir()
	aws := cloud.Start(t, config)
	s.url, s.token = aws.URL, aws.Token
	old := s.standIn().add("cloud", 60, 2)
	old.Actions[7].Status = "FAILED"
	s.imports(0, "--apply")
	s.imports(0, "--apply")
	s.wentOn(old, "DONEWITHERROR", 60)
}
