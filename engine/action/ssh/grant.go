package ssh

import (
	"regexp"
	"strings"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
)

var grant = settings.ActionGrant{Key: "ssh", Form: regexp.MustCompile(`^[^\s*]+@[^\s@*]+$`), Wanted: "a target, such as user@host"}

// mayLogIn reports whether user may log in to an account at a host, which is host or host:port.
func mayLogIn(s *settings.Settings, user, account, host string) bool {
	return grant.Allows(s, user, func(target string) bool {
		at := strings.LastIndex(target, "@")
		return at >= 0 && target[:at] == account &&
			strings.EqualFold(strings.TrimSuffix(target[at+1:], ":22"), strings.TrimSuffix(host, ":22"))
	})
}

// permissions lets the engine read its private key. Secrets Manager ends a secret's ARN with six random characters.
func permissions(s *settings.Settings) []action.Permission {
	if s.AWS.SSHKeySecret == "" {
		return nil
	}
	key := "secret:" + s.AWS.SSHKeySecret + "-??????"
	return []action.Permission{{Service: "secretsmanager", Actions: []string{"GetSecretValue"}, Resources: []string{key}}}
}
