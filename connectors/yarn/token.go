package yarn

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"google.golang.org/protobuf/encoding/protowire"
)

const masterTokenKind = "YARN_AM_RM_TOKEN"

// Token proves to the scheduler which application's master is calling.
type Token struct {
	identifier, password []byte
	kind                 string
}

// tokenFrom reads a TokenProto.
func tokenFrom(m message) Token {
	return Token{identifier: m.get(tokenIdentifier), password: m.get(tokenPassword), kind: string(m.get(tokenKind))}
}

// ContainerToken returns the token that YARN gave the master's container.
func ContainerToken() (Token, error) {
	data, err := os.ReadFile(os.Getenv("HADOOP_TOKEN_FILE_LOCATION"))
	if err != nil {
		return Token{}, fmt.Errorf("read the container's tokens: %w", err)
	}
	for _, token := range parseTokens(data) {
		if token.kind == masterTokenKind {
			return token, nil
		}
	}
	return Token{}, errors.New("the container's token file has no " + masterTokenKind)
}

// parseTokens reads Hadoop's credentials file, in either of its two formats.
func parseTokens(data []byte) (tokens []Token) {
	if rest, ok := bytes.CutPrefix(data, []byte("HDTS\x01")); ok {
		credentials, _ := protowire.ConsumeBytes(rest)
		for _, entry := range message(credentials).list(credentialsTokens) {
			tokens = append(tokens, tokenFrom(entry.get(credentialToken)))
		}
	} else if rest, ok := bytes.CutPrefix(data, []byte("HDTS\x00")); ok {
		in := writable{bytes.NewBuffer(rest)}
		for count := in.length(); count > 0 && in.Len() > 0; count-- {
			in.field() // alias
			tokens = append(tokens, Token{identifier: in.field(), password: in.field(), kind: string(in.field())})
			in.field() // service
		}
	}
	return tokens
}

// writable reads the encoding of Hadoop's WritableUtils.
type writable struct{ *bytes.Buffer }

// length reads a number that is not negative. A first byte below -112 says how
// many bytes hold it.
func (w writable) length() (n int) {
	first, _ := w.ReadByte()
	if int8(first) >= -112 {
		return max(0, int(int8(first)))
	}
	for _, b := range w.Next(min(3, -112-int(int8(first)))) {
		n = n<<8 | int(b)
	}
	return n
}

func (w writable) field() []byte { return w.Next(w.length()) }
