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
		`url=jdbc\:x?password\=%s`, "pwd=%s", "--pass %s",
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
	m.Learn(Elements{}.InElement(root)...)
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

func TestKnownSecretsInOtherForms(t *testing.T) {
	var m Masker
	m.Learn(`it's a "b&c"/é`, "first-line\nsecond-line", "open%2Fsesame")
	for _, form := range []string{
		`it%27s+a+%22b%26c%22%2F%C3%A9`, `it%27s%20a%20%22b%26c%22/%C3%A9`, `it's a "b&amp;c"/é`, `it&apos;s a &quot;b&amp;c&quot;/é`,
		`it's a \"b&c\"/é`, `it's a \"b\u0026c\"/é`, `it's a \"b&c\"/\u00e9`, `it'\''s a "b&c"/é`, `it'"'"'s a "b&c"/é`, `it\'s\ a\ \"b\&c\"/é`,
		"aXQncyBhICJiJmMiL8Op", "second-line", "open/sesame",
	} {
		if got := m.Text("said " + form + "."); got != "said "+Mask+"." {
			t.Errorf("%s became %s", form, got)
		}
	}
}

func TestWhatACutLeavesIsHidden(t *testing.T) {
	var m Masker
	m.Learn("correct-horse")
	const text = "say correct-horse twice"
	got := m.Text(Head(text, 12)) + " " + m.Text(Tail(text, 12)) + " " + m.Text("correct or not…")
	if want := "say ********… …******** twice correct or not…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTokensInAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"https://ghp_0123456789abcdef@h/r ghp_0123456789abcdef": "https://********@h/r ********",
		"https://abcdefgh:x-oauth-basic@h/r abcdefgh":           "https://********:x-oauth-basic@h/r ********",
		"https://jsmith@h/r in /user/jsmith":                    "https://********@h/r in /user/jsmith",
		"ssh://git@h/r wasb://container@account/d":              "ssh://git@h/r wasb://container@account/d",
		"https://${token}@h/r https://h/job/id@3":               "https://${token}@h/r https://h/job/id@3",
	} {
		if got := new(Masker).Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHelpJarsAndIDsStay(t *testing.T) {
	var m Masker
	m.Learn("postgres", "howdah")
	for _, text := range []string{
		"send it as `Authorization: Bearer TOKEN` or", "--password <password>  Set it", "--password is required", "lib/postgresql-42.7.jar",
		"-Dsecrets.provider=lib/vault.jar", "0000001-270101000000000-howdah-W failed", "pwd=/home/ann/work", "<postgres>a</postgres>",
	} {
		if got := m.Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
	if got := Replace("hive-exec.jar as hive", []string{"hive", ""}); got != "hive-exec.jar as "+Mask {
		t.Error(got)
	}
}

func TestXMLKeepsItsLayout(t *testing.T) {
	const form = "<?xml version='1.0'?>\n<a u='x://u:%[1]s@h' b='>'>\n  <property><value> %[1]s </value>\n<name>pwd</name></property>" +
		"<password><![CDATA[%[1]s]]></password><arg>a&amp;pass=%[1]s&amp;b</arg><password>${p}</password></a><cut pass=%[1]s"
	if got, want := new(Masker).Text(fmt.Sprintf(form, "abc")), fmt.Sprintf(form, Mask); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzText(f *testing.F) {
	f.Add("<a b='c'><!-- d --><![CDATA[<e>]]>&lt;f password=g</a>", "correct-horse")
	f.Add("https://a:b@c --password 'd' …", "<a>&%zz\n")
	f.Fuzz(func(t *testing.T, text, value string) {
		var m Masker
		m.Learn(value)
		masked := m.Text(text + " " + value + " ")
		if len(value) >= Shortest && !isWord(value) && !strings.ContainsAny(value, "*-") && strings.Contains(masked, value) {
			t.Errorf("%q is in %q", value, masked)
		}
	})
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
