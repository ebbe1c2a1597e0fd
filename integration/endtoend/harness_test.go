//go:build integration

package endtoend

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/testbed/await"
	"github.com/howdah/howdah/localstack/testbed/cloud"
)

// bin is where `make build` puts the programs.
var bin, _ = filepath.Abs("../../bin")

func TestMain(m *testing.M) {
	if output, err := exec.Command("make", "-C", "../..", "build").CombinedOutput(); err != nil {
		fmt.Printf("make build: %v\n%s", err, output)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// deployment is a running Howdah, as its administrator sees it.
type deployment struct {
	t          *testing.T
	url, token string
	// dir is for applications and their data.
	dir string
	// env is more variables for the program.
	env []string
	// resourceManager is the web URL of the cluster that the jobs run on, if there is one.
	resourceManager string
}

// onBothRuntimes runs a test against each runtime, with the given howdah.yaml.
func onBothRuntimes(t *testing.T, config map[string]any, test func(d *deployment)) {
	t.Parallel()
	t.Run("serve", func(t *testing.T) {
		t.Parallel()
		test(serve(t, config).deployment)
	})
	t.Run("lambda", func(t *testing.T) {
		t.Parallel()
		d, _ := onMoto(t, config, cloud.Options{})
		test(d)
	})
}

func onMoto(t *testing.T, config map[string]any, options cloud.Options) (*deployment, *cloud.Cloud) {
	s, err := settings.Load(settingsFile(t, config), builtin.Types.Grants)
	must(t, err)
	s.LauncherDir, s.LocalDir = bin, t.TempDir()
	c := cloud.Start(t, s, options)
	return &deployment{t: t, url: c.URL, token: c.Token, dir: t.TempDir()}, c
}

func settingsFile(t *testing.T, config map[string]any) string {
	text, err := yaml.Marshal(config)
	must(t, err)
	file := filepath.Join(t.TempDir(), "howdah.yaml")
	must(t, os.WriteFile(file, text, 0o600))
	return file
}

// server is a `howdah serve` process.
type server struct {
	*deployment
	args    []string
	process *exec.Cmd
}

func serve(t *testing.T, config map[string]any) *server {
	s := &server{
		deployment: &deployment{t: t, token: "a-token-for-tests", dir: t.TempDir()},
		args:       []string{"serve", "--data", t.TempDir(), "--settings", settingsFile(t, config)},
	}
	s.listen("127.0.0.1:0")
	t.Cleanup(s.crash)
	return s
}

var announcement = regexp.MustCompile(`serving url=(\S+)`)

func (s *server) listen(address string) {
	s.process = s.command(append(s.args, "--listen", address)...)
	log, err := s.process.StderrPipe()
	must(s.t, err)
	must(s.t, s.process.Start())
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := announcement.FindStringSubmatch(lines.Text()); match != nil {
			s.url = match[1]
			go func() {
				for lines.Scan() {
					if !strings.Contains(lines.Text(), " INFO ") {
						fmt.Println(lines.Text())
					}
				}
			}()
			return
		}
		said = append(said, lines.Text())
	}
	s.t.Fatalf("the server did not start: %s", said)
}

// crash is kill -9.
func (s *server) crash() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

func (s *server) restart() { s.listen(strings.Split(s.url, "/")[2]) }

func (d *deployment) command(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(bin, "howdah"), args...)
	command.Env = append(os.Environ(), "OOZIE_URL="+d.url, "HOWDAH_TOKEN="+d.token, "HADOOP_CONF_DIR=")
	command.Env = append(command.Env, d.env...)
	return command
}

// howdah runs the command line, which must succeed, and returns what it printed.
func (d *deployment) howdah(args ...string) string {
	d.t.Helper()
	output, err := d.command(args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("howdah %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// write writes a file below dir, and returns its path.
func (d *deployment) write(name, content string) string {
	path := filepath.Join(d.dir, name)
	must(d.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(d.t, os.WriteFile(path, []byte(content), 0o755))
	return path
}

// run submits and starts a job with the given lines of job.properties. ${root} is dir as a URI.
func (d *deployment) run(properties ...string) string {
	d.t.Helper()
	file := d.write("job.properties", strings.Join(append(properties, "root=file://"+d.dir), "\n"))
	return d.submit(file)
}

func (d *deployment) submit(propertiesFile string, more ...string) string {
	d.t.Helper()
	return strings.TrimSpace(strings.TrimPrefix(d.howdah(append([]string{"job", "-config", propertiesFile, "-run"}, more...)...), "job: "))
}

// start runs a workflow from a folder of dir.
func (d *deployment) start(definition string, properties ...string) string {
	d.t.Helper()
	return d.run(append(properties, "oozie.wf.application.path=file://"+d.write("app/workflow.xml", definition))...)
}

func info[T any](d *deployment, id string) (job T) {
	d.t.Helper()
	d.json(&job, "job", "-info", id, "-len", "1000")
	return job
}

// json runs the command line with --json, and reads what it prints.
func (d *deployment) json(into any, args ...string) {
	d.t.Helper()
	must(d.t, json.Unmarshal([]byte(d.howdah(append(args, "--json")...)), into))
}

// node returns a workflow's node, or an empty one if it has not been reached.
func (d *deployment) node(id, name string) wire.WorkflowAction {
	d.t.Helper()
	for _, a := range info[wire.Workflow](d, id).Actions {
		if a.Name == name {
			return a
		}
	}
	return wire.WorkflowAction{}
}

// awaitStatus waits until a job has a status. It fails at once if the job ends otherwise.
func (d *deployment) awaitStatus(id, want string) {
	d.t.Helper()
	d.await(id+" to be "+want, func() bool {
		status := info[wire.Status](d, id).Status
		if status != want && strings.Contains("SUCCEEDED KILLED FAILED DONEWITHERROR", status) {
			d.t.Fatalf("%s is %s, want %s\n%s", id, status, want, d.howdah("job", "-log", id))
		}
		return status == want
	})
}

func (d *deployment) awaitNode(id, name, want string) {
	d.t.Helper()
	d.await(name+" to be "+want, func() bool { return d.node(id, name).Status == want })
}

func (d *deployment) await(what string, done func() bool) {
	d.t.Helper()
	await.Until(d.t, what, done, func() string {
		state := await.Jobs(d.url, d.token)
		if d.resourceManager != "" {
			state += await.YARN(d.resourceManager)
		}
		return state
	})
}

// lines returns the lines of a file below dir, or none if it does not exist.
func (d *deployment) lines(name string) []string {
	text, _ := os.ReadFile(filepath.Join(d.dir, name))
	return strings.Fields(string(text))
}

// sh is a shell action that runs a script in dir.
func (d *deployment) sh(script string) string {
	return `<shell xmlns="uri:oozie:shell-action:1.0"><exec>sh</exec><argument>-c</argument><argument><![CDATA[cd ` + d.dir + `; ` + script + `]]></argument></shell>`
}

// untilOpen is a script that goes on until the file gate exists.
const untilOpen = "until [ -e gate ] || [ ! -d \"$PWD\" ]; do sleep 0.1; done"

func osUser(t *testing.T) string {
	current, err := user.Current()
	must(t, err)
	return current.Username
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustMention(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
