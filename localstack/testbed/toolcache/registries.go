package toolcache

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Python installs PyPI packages, such as "moto[server]==5.1.0", into a virtual
// environment and returns its folder. Their programs are in bin/.
func Python(ctx context.Context, name string, packages ...string) (string, error) {
	return Install(name, packages, func(dir string) error {
		if err := run(ctx, dir, "python3", "-m", "venv", dir); err != nil {
			return err
		}
		args := []string{"install", "--quiet", "--disable-pip-version-check", "--no-compile"}
		return run(ctx, dir, filepath.Join(dir, "bin", "pip"), append(args, packages...)...)
	})
}

// NPM installs npm packages, such as "asl-validator@4.0.0", and returns their
// folder. Their programs are in node_modules/.bin/.
func NPM(ctx context.Context, name string, packages ...string) (string, error) {
	return Install(name, packages, func(dir string) error {
		args := []string{"install", "--prefix", dir, "--no-audit", "--no-fund"}
		return run(ctx, dir, "npm", append(args, packages...)...)
	})
}

// Java8 returns the home of a Java 8 JDK: the one that HOWDAH_TEST_JAVA_HOME
// names, or else conda-forge's, installed with micromamba.
func Java8(ctx context.Context) (string, error) {
	if home := os.Getenv("HOWDAH_TEST_JAVA_HOME"); home != "" {
		return home, nil
	}
	return Java(ctx, "8")
}

// Java returns the home of conda-forge's JDK of a major version.
func Java(ctx context.Context, version string) (string, error) {
	pin := "openjdk=" + version
	return Install("java"+version, []string{pin}, func(dir string) error {
		if _, err := exec.LookPath("micromamba"); err != nil {
			return fmt.Errorf("install micromamba, or for Java 8 set HOWDAH_TEST_JAVA_HOME: %w", err)
		}
		// micromamba makes the prefix itself.
		if err := os.Remove(dir); err != nil {
			return err
		}
		return run(ctx, filepath.Dir(dir), "micromamba", "create", "--yes", "--quiet",
			"--prefix", dir, "--override-channels", "--channel", "conda-forge", pin)
	})
}
