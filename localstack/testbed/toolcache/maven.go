package toolcache

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"

// Maven puts Maven artifacts and their run-time dependencies into one folder,
// which it returns, as artifact-version[-classifier].jar.
//
// An artifact is "group:artifact:version[:classifier]". One that starts with
// "!" instead excludes "group:artifact" from the dependencies of all the
// others; either part may be "*", so "!*:*" gives only the artifacts named.
func Maven(ctx context.Context, name string, artifacts ...string) (string, error) {
	project, err := pom(artifacts)
	if err != nil {
		return "", err
	}
	return Install(name, artifacts, func(dir string) error {
		if err := os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(project), 0o644); err != nil {
			return err
		}
		// Maven's local repository is not safe for two processes at once.
		unlock, err := Lock("maven")
		if err != nil {
			return err
		}
		defer unlock()
		return run(ctx, dir, "mvn", "--batch-mode", "--quiet", copyDependencies,
			"-DincludeScope=runtime", "-DoutputDirectory="+dir, "-Dmaven.artifact.threads=16")
	})
}

// pom writes a project that depends on the artifacts.
func pom(artifacts []string) (string, error) {
	var exclusions, dependencies strings.Builder
	var wanted [][]string
	for _, artifact := range artifacts {
		coordinates, excluded := strings.CutPrefix(artifact, "!")
		parts := strings.Split(coordinates, ":")
		switch {
		case excluded && len(parts) == 2:
			fmt.Fprintf(&exclusions, "<exclusion>%s</exclusion>", elements(parts))
		case !excluded && (len(parts) == 3 || len(parts) == 4):
			wanted = append(wanted, parts)
		default:
			return "", fmt.Errorf("%q is neither group:artifact:version[:classifier] nor !group:artifact", artifact)
		}
	}
	for _, parts := range wanted {
		fmt.Fprintf(&dependencies, "<dependency>%s<exclusions>%s</exclusions></dependency>\n", elements(parts), &exclusions)
	}
	return fmt.Sprintf("<project><modelVersion>4.0.0</modelVersion>%s\n<dependencies>\n%s</dependencies></project>\n",
		elements([]string{"howdah", "tools", "1"}), &dependencies), nil
}

func elements(coordinates []string) string {
	names := []string{"groupId", "artifactId", "version", "classifier"}
	var xml strings.Builder
	for i, value := range coordinates {
		fmt.Fprintf(&xml, "<%s>%s</%[1]s>", names[i], value)
	}
	return xml.String()
}
