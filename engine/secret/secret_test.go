package secret

import (
	"fmt"
	"strings"
	"testing"

	"github.com/beevik/etree"
	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/hpdl/props"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"import --password s3same --table t":       "import --password ******** --table t",
		`--password "two words" -m 1`:              "--password ******** -m 1",
		"jdbc:hive2://h/db;user=u;Password=x;a=b":  "jdbc:hive2://h/db;user=u;Password=********;a=b",
		"https://ann:hunter2@host/repo.git":        "https://ann:********@host/repo.git",
		"-Dfs.s3a.secret.key=abc/def -Dx=1":        "-Dfs.s3a.secret.key=******** -Dx=1",
		"--password-file /user/ann/pw ssh ann@h:1": "--password-file /user/ann/pw ssh ann@h:1",
	} {
		if got := new(Masker).Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFormsOfSecrets(t *testing.T) {
	for _, form := range []string{
		"API_TOKEN=%s", "https://h/x?a=b&api_key=%s&c=d", "--conf=db.pass=%s", "-Dopts=-DdbPwd=%s", "--api-key %s -v",
		"jdbc:sqlserver://h:1433;user=a@b;pwd=%s;a=b", "jdbc:oracle:thin:u/%s@h:1521/d", "redis://:%s@h", "-H 'Authorization: Bearer %s'",
		`{"user": "ann", "password": "%s"}`, "fs.azure.account.key.a.blob.core.windows.net=%s", `url="x?passphrase=%s"`,
	} {
		for _, value := range []string{"s3same", "o'p@n"} {
			if got, want := new(Masker).Text(fmt.Sprintf(form, value)), fmt.Sprintf(form, Mask); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"PWD=/home/ann OLDPWD=/", "bypass=some key=value", "jdbc:hive2://h:10000;principal=hive@REALM", "jdbc:oracle:thin:@//h:1521/d",
		"hive.security.authorization.manager=org.Manager", "hadoop.security.authorization=true", "--no-password --verbose", "password=\nnext line",
	} {
		if got := new(Masker).Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAnArgumentIsHiddenWhole(t *testing.T) {
	root := etree.NewElement("shell")
	root.CreateElement("env-var").SetText("DB_PASSWORD=one;two &three")
	var m Masker
	m.Learn(InElement(root)...)
	got := new(Masker).Text("<env-var>DB_PASSWORD=one;two &amp;three</env-var>") + " " + m.Text("said one;two &three")
	if got != "<env-var>DB_PASSWORD="+Mask+"</env-var> said "+Mask {
		t.Error(got)
	}
}

func TestNames(t *testing.T) {
	for _, name := range []string{"db.pass", "DB_PASS", "dbPass", "dbPwd", "GITHUB_TOKEN", "slackToken", "key.passphrase", "client_secret", "Proxy-Authorization"} {
		if !IsName(name) {
			t.Errorf("%s is not taken for a secret's name", name)
		}
	}
}

func TestProps(t *testing.T) {
	got := new(Masker).Props(props.Map{
		"db.password": "open-sesame", "command": "login open-sesame", "short.password": "hive", "app": "hive",
		"password.file": "/user/ann/pw", "oozie.wf.log.token": "nightly", "apiKey": "k",
	})
	want := props.Map{
		"db.password": Mask, "command": "login " + Mask, "short.password": Mask, "app": "hive",
		"password.file": "/user/ann/pw", "oozie.wf.log.token": "nightly", "apiKey": Mask,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestElement(t *testing.T) {
	got := new(Masker).Text(`<a><x p="first-one"/><password>first-one</password><arg>--password</arg><arg>b</arg><arg>c</arg>` +
		`<header name="Authorization">Bearer t</header><property><name>my.secret</name><value>d</value></property></a>`)
	want := `<a><x p="********"/><password>********</password><arg>--password</arg><arg>********</arg><arg>c</arg>` +
		`<header name="Authorization">********</header><property><name>my.secret</name><value>********</value></property></a>`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func BenchmarkText(b *testing.B) {
	for name, line := range map[string]string{
		"ordinary": "2027-01-02 15:00:00,000 INFO [main] org.apache.hadoop.mapred.Task: wrote key %d to the output\n",
		"tokens":   "GET /list?page=2&token=%012d 200\n",
	} {
		var log strings.Builder
		for i := 0; log.Len() < 1<<20; i++ {
			fmt.Fprintf(&log, line, i)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				new(Masker).Text(log.String())
			}
		})
	}
}
