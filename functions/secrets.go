package functions

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/howdah/howdah/engine/settings"
)

const (
	// shortestSecret refuses a token or a key that could be guessed.
	shortestSecret = 16
	// secretLife is how soon a warm instance notices a new value.
	secretLife = 5 * time.Minute
	// secretGrace is how long it goes on with the old values while they cannot be read.
	secretGrace = time.Hour
)

// secrets holds the values of the secrets that an Environment names.
type secrets struct{ callback, adminToken, smtpPassword, sshKey string }

func readSecrets(ctx context.Context, cfg aws.Config, env Environment) (secrets, error) {
	var s secrets
	client := secretsmanager.NewFromConfig(cfg)
	for _, secret := range []struct {
		id       string
		value    *string
		shortest int
	}{
		{env.AdminTokenSecret, &s.adminToken, shortestSecret}, {env.CallbackSecret, &s.callback, shortestSecret},
		{env.SMTPPasswordSecret, &s.smtpPassword, 1}, {env.SSHKeySecret, &s.sshKey, 1},
	} {
		if secret.id == "" {
			continue
		}
		out, err := client.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &secret.id})
		if err != nil {
			return s, fmt.Errorf("read secret %s: %w", secret.id, err)
		}
		// Exactly one of the two is set.
		*secret.value = strings.TrimSpace(aws.ToString(out.SecretString) + string(out.SecretBinary))
		if len(*secret.value) < secret.shortest {
			return s, fmt.Errorf("secret %s must hold at least %d characters", secret.id, secret.shortest)
		}
	}
	return s, nil
}

// privateFile writes a file that only this OS user can read, and returns its path.
func privateFile(content string) (string, error) {
	file, err := os.CreateTemp("", "howdah-")
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = file.WriteString(content + "\n")
	return file.Name(), err
}

// renewing is a handler that is made anew when a secret changes, since an instance
// may stay warm for hours. It relies on Lambda's giving an instance one invocation at a time.
type renewing struct {
	config   aws.Config
	env      Environment
	settings *settings.Settings
	function Function

	runtime *Runtime
	handler lambda.Handler
	// These are on the wall clock, which goes on through a freeze.
	read, tried time.Time
}

func (h *renewing) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	if time.Since(h.tried) > secretLife || time.Since(h.read) > secretGrace {
		h.runtime.connections.thaw()
		limited, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if err := h.renew(limited); err != nil {
			slog.ErrorContext(ctx, "the secrets cannot be read again", "error", err)
			if time.Since(h.read) > secretGrace {
				return nil, err
			}
		}
	}
	return h.handler.Invoke(ctx, payload)
}

func (h *renewing) renew(ctx context.Context) error {
	h.tried = time.Now().Round(0)
	old := h.runtime
	if old != nil {
		current, err := readSecrets(ctx, old.aws, old.env)
		if err != nil {
			return err
		} else if current == old.secrets {
			h.read = h.tried
			return nil
		}
	}
	runtime, err := Open(ctx, h.config, h.env, h.settings)
	if err != nil {
		return err
	}
	handler, err := h.function(runtime)
	if err != nil {
		return err
	}
	if old != nil {
		old.Close()
	}
	h.runtime = runtime
	h.handler = handler
	h.read = h.tried
	return nil
}
