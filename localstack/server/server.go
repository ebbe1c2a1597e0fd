// Package server serves the REST API from the embedded runtime.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/embedded"
)

// drainTime is how long a stopping server waits for the requests under way.
const drainTime = 10 * time.Second

// Options says how to serve.
type Options struct {
	Listen   string
	DataDir  string
	Settings *settings.Settings
	// Admin is the administrator's name, and Token their token. Without one, a
	// token is kept in the data folder, where this OS user's command line finds it.
	Admin, Token string
	// Announce tells the command line where that token is kept.
	Announce func(serverURL, tokenFile string) (withdraw func(), err error)
	// Simple trusts user.name, as Oozie does without Kerberos.
	Simple bool
	// SafeMode sets safe mode before anything can start.
	SafeMode bool
	// CertFile and KeyFile turn TLS on.
	CertFile, KeyFile string
	Version           string
}

// Serve runs the server until ctx ends.
func Serve(ctx context.Context, o Options) (err error) {
	listener, url, err := listen(o)
	if err != nil {
		return err
	}
	defer listener.Close()
	o.Settings.URL = cmp.Or(o.Settings.URL, url)
	o.Settings.Admins = append(o.Settings.Admins, o.Admin)
	runtime, err := open(o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, runtime.Close()) }()

	if o.Token == "" {
		file, err := filepath.Abs(filepath.Join(o.DataDir, "admin-token"))
		if err != nil {
			return err
		}
		o.Token, err = embedded.Secret(file)
		if err != nil {
			return err
		}
		scheme, _, _ := strings.Cut(url, ":")
		if withdraw, err := o.Announce(scheme+"://"+listener.Addr().String(), file); err != nil {
			slog.Warn("the command line will need HOWDAH_TOKEN", "error", err)
		} else {
			defer withdraw()
		}
		slog.Info("administrator's token", "user", o.Admin, "file", file)
	}
	mode, err := access.LoadMode(ctx, runtime.Records)
	if err != nil {
		return err
	}
	if mode.Name == access.SafeMode {
		slog.Warn("The server is in safe mode. " + mode.Advice())
	}
	server := &http.Server{
		Handler: api.New(runtime.Engine, api.Options{
			AdminToken: o.Token, AdminUser: o.Admin, Simple: o.Simple, Version: o.Version,
			Backup: runtime.Backup, Damage: runtime.Damage,
		}),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
	}
	slog.Info("serving", "url", url, "data", o.DataDir)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer cancel()
		return server.Shutdown(drain)
	}
}

func open(o Options) (*embedded.Runtime, error) {
	if o.SafeMode {
		return embedded.OpenInSafeMode(o.DataDir, o.Settings, o.Admin)
	}
	return embedded.Open(o.DataDir, o.Settings)
}

// listen returns the listener, and the URL of the API on it.
func listen(o Options) (net.Listener, string, error) {
	listener, err := net.Listen("tcp", o.Listen)
	if err != nil {
		return nil, "", err
	}
	address := listener.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host, err = os.Hostname()
		if err != nil {
			return nil, "", errors.Join(err, listener.Close())
		}
	}
	url := "://" + net.JoinHostPort(host, strconv.Itoa(address.Port)) + "/oozie"
	if o.CertFile == "" && o.KeyFile == "" {
		return listener, "http" + url, nil
	}
	certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
	if err != nil {
		return nil, "", errors.Join(err, listener.Close())
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}}), "https" + url, nil
}
