package hadoop

import (
	"embed"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

// The templates of XML files are lines of "name = value".
//
//go:embed conf
var confFiles embed.FS

// JavaOptions makes a JVM start quickly and stay small on few cores, and
// keeps it on loopback. They are for Java 8 alone.
func (c *Cluster) JavaOptions() string {
	return "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xverify:none -Xms32m " +
		"-Djava.net.preferIPv4Stack=true -Xbootclasspath/p:" + c.hooks
}

// writeConf writes the configuration folder and the wrapper commands.
func (c *Cluster) writeConf() error {
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
	templates, err := template.New("").Funcs(template.FuncMap{"quote": quote}).ParseFS(confFiles, "conf/*")
	if err != nil {
		return err
	}
	// HDFS's jar lacks the web pages, whose folders its daemons insist on.
	for _, app := range []string{"hdfs", "datanode", "static"} {
		if err := os.MkdirAll(filepath.Join(c.ConfDir, "webapps", app), 0o755); err != nil {
			return err
		}
	}
	// A distribution has the streaming jar among its tools, where clients look for it.
	tools := filepath.Join(c.Home, "share", "hadoop", "tools")
	if err := errors.Join(os.RemoveAll(tools), os.MkdirAll(tools, 0o755), os.Symlink(c.Jars, filepath.Join(tools, "lib"))); err != nil {
		return err
	}
	for _, tmpl := range templates.Templates() {
		var text strings.Builder
		if err := tmpl.Execute(&text, c); err != nil {
			return err
		}
		name := strings.TrimSuffix(tmpl.Name(), ".tmpl")
		switch filepath.Ext(name) {
		case "":
			err = writeFiles(c.BinDir, text.String(), 0o755, "hadoop", "hdfs", "mapred", "yarn")
		case ".xml":
			err = writeFiles(c.ConfDir, siteXML(text.String()), 0o644, name)
		default:
			err = writeFiles(c.ConfDir, text.String(), 0o644, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeFiles(dir, text string, mode os.FileMode, names ...string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), mode); err != nil {
			return err
		}
	}
	return nil
}

func siteXML(lines string) string {
	var xml strings.Builder
	for line := range strings.Lines(lines) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), " = "); ok && !strings.HasPrefix(name, "#") {
			fmt.Fprintf(&xml, "  <property><name>%s</name><value>%s</value></property>\n", html.EscapeString(name), html.EscapeString(value))
		}
	}
	return "<configuration>\n" + xml.String() + "</configuration>\n"
}
