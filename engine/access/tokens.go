package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/store"
)

// ErrUnknownToken says that a token was never made, is revoked or has expired.
var ErrUnknownToken = errors.New("the token is unknown, revoked or expired")

// A token begins with its id, so one read finds its record. The prefix lets secret scanners know it.
var (
	tokenForm = regexp.MustCompile(`^howdah_([0-9a-f]{16})_[A-Z2-7]+$`)
	idForm    = regexp.MustCompile(`^[0-9a-f]{16}$`)
)

// Token is what is stored of a token: enough to know it again, and not to use it.
type Token struct {
	store.Unindexed
	ID      string    `json:"id"`
	User    string    `json:"user"`
	Note    string    `json:"note,omitempty"`
	Creator string    `json:"creator"`
	Created time.Time `json:"created"`
	// Expires is zero for a token that lasts until it is revoked.
	Expires time.Time `json:"expires,omitzero"`
	// Hash needs no salt or stretching, as the secret is 128 random bits.
	Hash []byte `json:"sha256"`
}

func tokenKey(id string) store.Key { return store.Key{Partition: "access", Sort: "token/" + id} }

// Key implements store.Record.
func (t *Token) Key() store.Key { return tokenKey(t.ID) }

// Tokens keeps the tokens. Nothing is cached, so a revocation holds at once in every process.
type Tokens struct{ Records *store.Records }

// Create fills in the token's ID and Hash, stores it and returns its secret, which cannot be had again.
func (ts Tokens) Create(ctx context.Context, token *Token) (secret string, err error) {
	if err := CheckName(token.User); err != nil {
		return "", err
	}
	var id [8]byte
	rand.Read(id[:])
	token.ID = hex.EncodeToString(id[:])
	secret = "howdah_" + token.ID + "_" + rand.Text()
	hash := sha256.Sum256([]byte(secret))
	token.Hash = hash[:]
	return secret, ts.Records.Commit(ctx, store.Save(token))
}

// User returns whom a secret stands for, or ErrUnknownToken.
func (ts Tokens) User(ctx context.Context, secret string, now time.Time) (string, error) {
	match := tokenForm.FindStringSubmatch(secret)
	if match == nil {
		return "", ErrUnknownToken
	}
	token, err := ts.Get(ctx, match[1])
	if err != nil {
		return "", err
	}
	hash := sha256.Sum256([]byte(secret))
	if subtle.ConstantTimeCompare(hash[:], token.Hash) != 1 || !token.Expires.IsZero() && !now.Before(token.Expires) {
		return "", ErrUnknownToken
	}
	return token.User, nil
}

// IDOf returns the id within a token, or text itself if that is an id, or else "".
func IDOf(text string) string {
	if match := tokenForm.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return idForm.FindString(text)
}

// Get returns the token with an id, or ErrUnknownToken.
func (ts Tokens) Get(ctx context.Context, id string) (*Token, error) {
	if !idForm.MatchString(id) {
		return nil, ErrUnknownToken
	}
	token, err := store.Load[Token](ctx, ts.Records, tokenKey(id))
	if errors.Is(err, store.ErrNotFound) {
		return nil, ErrUnknownToken
	}
	return token, err
}

// List returns a user's tokens, or everyone's for "", oldest first.
func (ts Tokens) List(ctx context.Context, user string) ([]*Token, error) {
	tokens, err := store.All[Token](ctx, ts.Records, store.Prefix("access", "token/"))
	tokens = slices.DeleteFunc(tokens, func(t *Token) bool { return user != "" && t.User != user })
	slices.SortStableFunc(tokens, func(a, b *Token) int { return a.Created.Compare(b.Created) })
	return tokens, err
}

// Revoke removes a token that was read with Get.
func (ts Tokens) Revoke(ctx context.Context, token *Token) error {
	// A token never changes, so a conflict means that it is gone already.
	return store.IgnoreConflict(ts.Records.Commit(ctx, store.Remove(token)))
}
