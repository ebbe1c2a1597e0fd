//go:build integration

package main

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/localstack/testbed/await"
	"github.com/howdah/howdah/localstack/testbed/cloud"
	"github.com/howdah/howdah/localstack/testbed/moto"
	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

// ministack is an emulator of AWS that deploys templates and runs the functions' own programs.
type ministack struct {
	url, dir string
	// env takes only PATH from this process, so nothing can reach a real account.
	env []string
}

func startMinistack(t *testing.T) ministack {
	venv, err := toolcache.Python(t.Context(), "ministack", "ministack==1.5.33")
	must(t, err)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	m := ministack{url: "http://127.0.0.1:" + port, dir: t.TempDir()}
	m.env = append((&moto.Server{URL: m.url}).Env(), "PATH="+os.Getenv("PATH"), "HOME="+m.dir, "TMPDIR="+m.dir,
		"CDK_DISABLE_CLI_TELEMETRY=true", "CDK_DISABLE_VERSION_CHECK=true",
		"BIND_HOST=127.0.0.1", "MINISTACK_HOST=127.0.0.1", "GATEWAY_PORT="+port, "MINISTACK_ACCOUNT_ID="+moto.Account, "SFTP_ENABLED=0", "IOT_MTLS_ENABLED=0",
		"DOCKER_HOST=unix://"+filepath.Join(m.dir, "no-docker")) // It would tidy up a Docker that it found.
	log, err := os.Create(filepath.Join(m.dir, "log"))
	must(t, err)
	cmd := exec.Command(filepath.Join(venv, "bin", "ministack"))
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = m.env, m.dir, log, log, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // The functions are in its group.
		_ = cmd.Wait()
		log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("ministack's log ends:\n%s", text[max(0, len(text)-8000):])
		}
	})
	listens := func() bool {
		conn, err := net.Dial("tcp", free.Addr().String())
		return err == nil && conn.Close() == nil
	}
	await.Until(t, "ministack", listens, func() string {
		text, _ := os.ReadFile(log.Name())
		return string(text)
	})
	return m
}

func (m ministack) cdk(t *testing.T, args ...string) {
	makefile, err := os.ReadFile("../Makefile")
	must(t, err)
	_, version, _ := strings.Cut(string(makefile), "aws-cdk@")
	dir, err := toolcache.NPM(t.Context(), "aws-cdk", "aws-cdk@"+strings.Fields(version)[0])
	must(t, err)
	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "node_modules", ".bin", "cdk"), append(args, "--no-notices", "--no-version-reporting")...)
	cmd.Env, cmd.Dir = m.env, m.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

func TestTheDeployedStackRunsAWorkflowAndACoordinator(t *testing.T) {
	t.Parallel()
	m := startMinistack(t)
	m.cdk(t, "bootstrap", "aws://"+moto.Account+"/"+moto.Region)
	// ministack lacks AWS::EC2::SecurityGroupIngress, so there are no cluster_security_groups.
	stack, err := synth(writeFile(t, m.dir, "howdah.yaml",
		"aws: {vpc: vpc-0a1b2c3d, subnets: [subnet-0a1b2cc1], buckets: [example-apps, example-data]}"), programs)
	must(t, err)
	m.cdk(t, "deploy", "--app", stack.dir, "--require-approval", "never", "--outputs-file", "outputs.json")

	var stacks map[string]map[string]string
	must(t, readJSON(filepath.Join(m.dir, "outputs.json"), &stacks))
	outputs := stacks["Howdah"]
	var words strings.Builder
	must(t, welcome(&words, filepath.Join(m.dir, "outputs.json")))
	for _, want := range []string{"OOZIE_URL=" + outputs[urlOutput] + "\n", "--region us-east-1 ", "--secret-id " + outputs[tokenOutput] + ")"} {
		if !strings.Contains(words.String(), want) {
			t.Errorf("the welcome lacks %q: %s", want, &words)
		}
	}

	cfg := aws.Config{Region: moto.Region, BaseEndpoint: &m.url, Credentials: credentials.NewStaticCredentialsProvider("testing", "testing", "")}
	token, err := secretsmanager.NewFromConfig(cfg).GetSecretValue(t.Context(), &secretsmanager.GetSecretValueInput{SecretId: new(outputs[tokenOutput])})
	must(t, err)
	// The output's host is AWS's. ministack serves the same API and stage under a path.
	address, err := url.Parse(outputs[urlOutput])
	must(t, err)
	api, _, _ := strings.Cut(address.Host, "-")
	u := cloud.Client{TB: t, URL: m.url + "/_aws/execute-api/" + api + address.Path, Token: *token.SecretString, AWS: cfg}
	u.MaxIdle = await.Limit + time.Minute // A wake-up that ministack loses may take a second sweep.
	runPipelines(u, putApplications(u))

	var report wire.Checks
	u.Call(http.MethodPost, "/v2/admin/doctor", "", &report)
	var found []string
	for _, check := range report.Checks {
		found = append(found, check.Name+" "+string(check.Status))
	}
	same(t, "the doctor's report", found, []string{"store ok", "scheduling ok", "bucket example-apps ok", "bucket example-data ok", "clusters warning"})
}
