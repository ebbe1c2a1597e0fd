package functions

import (
	"context"
	"errors"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/functions/gateway"
)

// DefaultAdmin is the administrator where the settings name none.
const DefaultAdmin = "admin"

// Version is the build's version, which the linker may set.
var Version = "dev"

// APIFunction is the function api. The administrator's token stands for the first of the settings' admins.
func APIFunction(_ context.Context, r *Runtime) (lambda.Handler, error) {
	if r.env.AdminTokenSecret == "" || len(r.Settings.Admins) == 0 {
		return nil, errors.New("the api function needs HOWDAH_ADMIN_TOKEN_SECRET, and an administrator")
	}
	options := api.Options{AdminToken: r.secrets.adminToken, AdminUser: r.Settings.Admins[0], Version: Version}
	return r.guard(gateway.Proxy{Handler: api.New(r.Engine, options)}), nil
}
