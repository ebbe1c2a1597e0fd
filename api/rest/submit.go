package rest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// propInline holds a definition that comes with the submission.
const propInline = "oozie.jobs.api.generated.xml"

var allKinds = []job.Kind{job.Workflow, job.Coordinator, job.Bundle}

func (c *call) submit() error {
	if err := c.CheckMode(c.ctx, c.User, job.Submit); err != nil {
		return err
	}
	action := c.param("action")
	if action != "" && action != "start" && action != "dryrun" {
		return invalid("action", action, "a submission takes start, dryrun or none")
	}
	given, err := c.conf()
	if err != nil {
		return err
	}
	conf, _, err := c.view.Admit(given)
	if err != nil {
		return err
	}
	if c.User == "" {
		c.User = xmldoc.Trim(conf["user.name"])
		if c.User == "" {
			return diag.Errorf("E0401", "Missing configuration property [user.name]")
		}
		if err := access.CheckName(c.User); err != nil {
			return err
		}
	}
	conf["user.name"] = c.User
	if key := c.r.Header.Get("Idempotency-Key"); key != "" {
		request := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", action, c.param("jobtype"), conf.XML()))
		c.key = job.IdempotencyKey{User: c.User, Key: key, Request: hex.EncodeToString(request[:])}
	}

	kind := job.Workflow
	var definition []byte
	if tool := c.param("jobtype"); tool != "" {
		action = cmp.Or(action, "start")
		definition, err = wrap(tool, conf)
	} else {
		kind, definition, err = c.application(conf)
	}
	if err != nil {
		return err
	}
	id, err := c.kinds[kind].submit(c, conf, definition, action)
	if err != nil {
		return err
	}
	if action != "dryrun" {
		c.id = id
	}
	return c.jsonWith(http.StatusCreated, wire.Submitted{ID: id})
}

// application finds which kind of job the properties describe. It takes an
// inline definition out of them and returns it, unless, as in Oozie, a file at
// the application path wins.
func (c *call) application(conf props.Map) (job.Kind, []byte, error) {
	inline := strings.TrimSpace(conf[propInline])
	delete(conf, propInline)
	var named []job.Kind
	for _, kind := range allKinds {
		if xmldoc.Trim(conf[kind.PathProperty()]) != "" {
			named = append(named, kind)
		}
	}
	switch {
	case len(named) > 1:
		return "", nil, diag.Errorf("E0302", "Invalid parameter [Multiple app paths specified, only one is allowed]: %s and %s",
			named[0].PathProperty(), named[1].PathProperty())
	case len(named) == 0 && inline == "":
		return "", nil, noApplication(conf)
	case len(named) == 0:
		return job.Workflow, withoutDeclaration(inline), nil
	case inline == "":
		return named[0], nil, nil
	}
	_, err := c.readApplication(named[0], conf)
	if code := diag.Code(err); code == "E0504" || code == "E0505" {
		return named[0], withoutDeclaration(inline), nil
	}
	return named[0], nil, err
}

func (c *call) readApplication(kind job.Kind, conf props.Map) (job.Application, error) {
	expanded, err := conf.Expand()
	if err != nil {
		return job.Application{}, err
	}
	return c.ReadApplication(c.ctx, c.Files.As(c.User), kind, expanded)
}

// store writes an inline definition, if there is one, to the application path,
// where a coordinator or a bundle looks for it again when it is updated.
func (c *call) store(kind job.Kind, conf props.Map, definition []byte) error {
	if definition == nil {
		return nil
	}
	expanded, err := conf.Expand()
	if err != nil {
		return err
	}
	file := expanded[kind.PathProperty()]
	if !strings.HasSuffix(file, ".xml") {
		file = paths.Join(file, string(kind)+".xml")
	}
	if _, problems := hpdl.Validate(c.ActionTypes.Language, file, definition); problems.Err() != nil {
		return problems.Err()
	}
	err = c.Files.As(c.User).Create(c.ctx, file, bytes.NewReader(definition), 0o644)
	if errors.Is(err, fs.ErrPermission) {
		return diag.Errorf("E0507", "Could not write [%s], %v", file, err)
	}
	return err
}

// withoutDeclaration drops <?xml …?>, whose encoding no longer holds for text that has been decoded.
func withoutDeclaration(text string) []byte {
	if _, rest, ok := strings.Cut(text, "?>"); ok && strings.HasPrefix(text, "<?xml ") {
		text = rest
	}
	return []byte(text)
}

func noApplication(conf props.Map) error {
	hint := "set oozie.wf.application.path, oozie.coord.application.path or oozie.bundle.application.path"
	for _, kind := range allKinds {
		if typed := diag.Suggest(kind.PathProperty(), conf.Names()); typed != "" {
			hint = "did you mean " + diag.Quote(kind.PathProperty()) + " for " + diag.Quote(typed) + "?"
			break
		}
	}
	return diag.Errorf("E0405", "Submission request does not have any application or lib path; %s", hint)
}

// validate checks the body, or a file on a cluster, which it reads as the caller.
func (c *call) validate() error {
	file := cmp.Or(c.param("file"), "request body")
	data, err := c.body()
	if err == nil && len(data) == 0 && strings.Contains(file, "://") {
		if c.User == "" {
			return errUnnamed
		}
		data, err = job.ReadDocument(c.ctx, c.Files.As(c.User), file)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return diag.Errorf("E0505", "App definition [%s] does not exist", file)
	} else if err != nil {
		return err
	}
	if _, problems := hpdl.Validate(c.ActionTypes.Language, file, data); problems.Err() != nil {
		return problems.Err()
	}
	return c.json(wire.Validated{Message: wire.Valid})
}
