package actiontype

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/cli/check"
	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/cli/checkout/checkouttest"
	"github.com/howdah/howdah/cli/sandbox"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

const (
	seal = "wax-and-ribbon"
	// shortSeal is too short to be looked for in any text, so it is masked only where it is known to stand.
	shortSeal = "zq7x"
	token     = "the administrator's token"
)

// definition has the action on lines 5 to 9.
func definition(seal string) string {
	return `<workflow-app xmlns="uri:oozie:workflow:1.0" name="permits">
  <global><resource-manager>rm:8032</resource-manager><name-node>hdfs://nn</name-node><job-xml>site.xml</job-xml>
    <configuration><property><name>ink</name><value>red</value></property></configuration></global>
  <start to="approve"/>
  <action name="approve"><stamp xmlns="uri:howdah:stamp-action:0.1">
    <office>north</office>
    <form>permit.txt</form>
    <seal>` + seal + `</seal>
    <copies>2</copies><capture-output/></stamp><ok to="end"/><error to="fail"/></action>
  <kill name="fail"><message>refused</message></kill><end name="end"/></workflow-app>`
}

func register(ports *engine.Ports) { ports.ActionTypes = types }

func TestTheEngineRunsIt(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		w.Write("app/config-default.xml", props.Map{"paper": "A4"}.XML())
		id := w.Start(definition(seal))
		w.Expect(id, job.Succeeded, "approve", "OK")
		// It inherits what its descriptor says, and no resource manager, job-xml or defaults.
		want := props.Map{"ink": "red", "inherited": "hdfs://nn", "receipt": "sealed by " + seal}
		if diff := cmp.Diff(want, w.Node(id, "approve").Data); diff != "" {
			w.T.Error(diff)
		}
	}, register)
}

func TestValidationPlacesItsMistakes(t *testing.T) {
	wrong := strings.NewReplacer("form>", "from>", ">2<", ">many<").Replace(definition(seal))
	_, problems := hpdl.Validate(types.Language, "workflow.xml", []byte(wrong))
	if len(problems) != 2 {
		t.Fatalf("got %v, want two problems", problems)
	}
	checkouttest.InOrder(t, problems.Err().Error(), "workflow.xml:7:", "cannot hold `<from>`", "`form`", "workflow.xml:9:", "not a whole number")

	_, problems = hpdl.Validate(types.Language, "workflow.xml", []byte(definition(seal)))
	if len(problems) > 0 {
		t.Errorf("a good definition gave %v", problems)
	}
	_, problems = hpdl.Validate(builtin.Types.Language, "workflow.xml", []byte(definition(seal)))
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "unknown namespace") {
		t.Errorf("without the registration, got %v", problems)
	}
}

func TestCheckKnowsWhatItNeeds(t *testing.T) {
	t.Chdir(checkouttest.Write(t, map[string]string{
		"good/workflow.xml":    definition(seal),
		"good/permit.txt":      "",
		"lacking/workflow.xml": definition(seal),
	}))
	report, err := check.Paths([]string{"."}, check.Options{Settings: settings.Default(), Conf: props.Map{"user.name": "ann"}, ActionTypes: types})
	if err != nil {
		t.Fatal(err)
	}
	good, lacking := report.Applications[0], report.Applications[1]
	if good.Verdict != check.Runs || len(good.Findings) > 0 || !slices.Equal(good.Needed.Programs, []string{"stampctl"}) {
		t.Errorf("got %+v", good)
	}
	if len(lacking.Findings) != 1 {
		t.Fatalf("got %+v, want one finding", lacking)
	}
	checkouttest.InOrder(t, lacking.Findings[0].String(), "lacking/workflow.xml:7:", "the form", "permit.txt")
}

func TestTheSandboxMocksIt(t *testing.T) {
	for _, seal := range []string{seal, shortSeal} {
		app, err := checkout.Locate(checkouttest.Write(t, map[string]string{"workflow.xml": definition(seal)}), nil)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		options := sandbox.Options{Dir: t.TempDir(), Settings: settings.Default(), User: "ann", ActionTypes: types}
		// Ann has no grant, so the real executor would fail.
		status, err := sandbox.Run(t.Context(), app, props.Map{}, options, &out)
		if err != nil || status != job.Succeeded || strings.Contains(out.String(), seal) {
			t.Fatalf("got %s, %v:\n%s", status, err, &out)
		}
		checkouttest.InOrder(t, out.String(), "approve", "mocked", "$ stampctl permit.txt --with "+secret.Mask)
	}
}

// get returns a page of the console, or an answer of the REST API.
func get(w *enginetest.World, path string) string {
	w.T.Helper()
	handler := api.New(w.Engine, api.Options{AdminToken: token, AdminUser: enginetest.User})
	request := httptest.NewRequest(http.MethodGet, path, nil)
	if strings.HasPrefix(path, "/oozie/v2/") {
		request.Header.Set("Authorization", "Bearer "+token)
	} else {
		signIn := httptest.NewRequest(http.MethodPost, "/oozie/sign-in", strings.NewReader(url.Values{"token": {token}}.Encode()))
		signIn.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		session := httptest.NewRecorder()
		handler.ServeHTTP(session, signIn)
		for _, cookie := range session.Result().Cookies() {
			request.AddCookie(cookie)
		}
	}
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	if answer.Code != http.StatusOK {
		w.T.Fatalf("%s answered %d: %s", path, answer.Code, answer.Body)
	}
	return html.UnescapeString(answer.Body.String())
}

func TestTheConsoleShowsItWithoutItsSecret(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		for _, written := range []string{seal, "${colour}-and-ribbon", "${wrapping}"} {
			id := w.Start(definition(written), "colour", "wax", "wrapping", seal)
			for path, want := range map[string]string{
				"/oozie/job/" + id + "@approve":            "stampctl permit.txt --with " + secret.Mask,
				"/oozie/v2/job/" + id:                      "sealed by " + secret.Mask,
				"/oozie/v2/job/" + id + "?show=log":        "Stamped with " + secret.Mask + " today",
				"/oozie/v2/job/" + id + "?show=definition": "<form>permit.txt</form>",
			} {
				text := get(w, path)
				if !strings.Contains(text, want) || strings.Contains(text, seal) {
					w.T.Errorf("with the seal %s, %s should have %q and no seal:\n%s", written, path, want, text)
				}
			}
		}
	}, register)
}

func TestAShortSecretIsMaskedWhereItStands(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(definition(shortSeal))
		shown := get(w, "/oozie/v2/job/"+id+"?show=definition")
		if shown != definition(secret.Mask) {
			w.T.Errorf("got the definition %s", shown)
		}
		_, err := w.Workflows.Submit(w.Ctx, workflow.Submission{User: enginetest.User, Conf: w.Conf(job.Workflow, shown)})
		w.Refused(err, "E0303")
	}, register)
}

func TestItsGrantIsReadAndAsksForPermissions(t *testing.T) {
	parse := func(text string) (*settings.Settings, error) {
		return settings.Parse("howdah.yaml", []byte("grants:\n  ann:\n    "+text), types.Grants)
	}
	for text, want := range map[string]string{
		"offices: [North 1]": "an office, such as north",
		"offices: north":     "must be a list",
		"ofices: [north]":    "`offices`",
	} {
		_, err := parse(text)
		if err == nil {
			t.Fatalf("%s was accepted", text)
		}
		checkouttest.InOrder(t, err.Error(), "howdah.yaml:3:", want)
	}

	s, err := parse("offices: [north]")
	if err != nil {
		t.Fatal(err)
	}
	isNorth := func(office string) bool { return office == "north" }
	if !offices.Allows(s, "ann", isNorth) || offices.Allows(s, "bob", isNorth) {
		t.Error("Ann, and nobody else, should have the office")
	}
	want := []action.Permission{{Service: "stamps", Actions: []string{"Stamp"}, Resources: []string{"office/north"}}}
	if diff := cmp.Diff(want, types.Permissions(s)); diff != "" {
		t.Error(diff)
	}
}
