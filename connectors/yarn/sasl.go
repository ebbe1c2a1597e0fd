package yarn

import (
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// errUnsupported marks a failure that a second try would only repeat.
var errUnsupported = errors.New("the launcher cannot authenticate to this ResourceManager")

// authenticate proves the token by DIGEST-MD5, which the scheduler demands
// even on a cluster without Kerberos.
func (c *connection) authenticate(token Token) error {
	offer, err := c.exchange(saslCall, message{}.withNumber(saslState, saslNegotiate))
	if err != nil {
		return err
	}
	methods := offer.list(saslAuths)
	i := slices.IndexFunc(methods, func(m message) bool {
		return string(m.get(authMethod)) == "TOKEN" && string(m.get(authMechanism)) == "DIGEST-MD5"
	})
	if i < 0 {
		return fmt.Errorf("%w: it does not offer DIGEST-MD5 for tokens", errUnsupported)
	}
	method := methods[i]
	challenge := directives(method.get(authChallenge))
	if qop := challenge["qop"]; qop != "" && !slices.Contains(strings.Split(qop, ","), "auth") {
		return fmt.Errorf("%w: hadoop.rpc.protection does not allow \"authentication\"", errUnsupported)
	}
	d := digest{
		user:     base64.StdEncoding.EncodeToString(token.identifier),
		password: base64.StdEncoding.EncodeToString(token.password),
		realm:    challenge["realm"], nonce: challenge["nonce"], clientNonce: rand.Text(),
		uri: string(method.get(authProtocol)) + "/" + string(method.get(authServerID)),
	}
	var choice message
	for _, field := range []protowire.Number{authMethod, authMechanism, authProtocol, authServerID} {
		choice = choice.withBytes(field, method.get(field))
	}
	answer, err := c.exchange(saslCall, message{}.withNumber(saslState, saslInitiate).withText(saslToken, d.response()).withBytes(saslAuths, choice))
	if err != nil {
		return err
	}
	if answer.number(saslState) != saslSuccess || directives(answer.get(saslToken))["rspauth"] != d.proof("") {
		return errors.New("the ResourceManager did not prove that it knows the token")
	}
	return nil
}

var directive = regexp.MustCompile(`([\w-]+)=(?:"([^"]*)"|([^,]*))`)

func directives(text []byte) map[string]string {
	values := map[string]string{}
	for _, match := range directive.FindAllStringSubmatch(string(text), -1) {
		values[match[1]] = match[2] + match[3]
	}
	return values
}

// digest is the client's side of RFC 2831, for authentication alone.
type digest struct{ user, password, realm, nonce, clientNonce, uri string }

func (d digest) response() string {
	return fmt.Sprintf(`charset=utf-8,username=%q,realm=%q,nonce=%q,nc=00000001,cnonce=%q,digest-uri=%q,response=%s,qop=auth`,
		d.user, d.realm, d.nonce, d.clientNonce, d.uri, d.proof("AUTHENTICATE"))
}

// proof is the client's with the method AUTHENTICATE, and the server's with none.
func (d digest) proof(method string) string {
	secret := md5.Sum([]byte(d.user + ":" + d.realm + ":" + d.password))
	a1 := md5.Sum([]byte(string(secret[:]) + ":" + d.nonce + ":" + d.clientNonce))
	a2 := md5.Sum([]byte(method + ":" + d.uri))
	return fmt.Sprintf("%x", md5.Sum(fmt.Appendf(nil, "%x:%s:00000001:%s:auth:%x", a1, d.nonce, d.clientNonce, a2)))
}
