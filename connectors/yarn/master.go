package yarn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/connectors/backoff"
)

// Master is an ApplicationMaster that asks for no containers. Each method keeps
// trying the schedulers, through restarts and failovers, until its context
// ends. It is not safe for concurrent use.
type Master struct {
	schedulers []string
	current    int
	token      Token
	conn       *connection
	responseID uint64
}

// NewMaster takes the host:port of each ResourceManager's scheduler.
func NewMaster(schedulers []string, token Token) *Master {
	return &Master{schedulers: schedulers, token: token}
}

// Register makes the application RUNNING.
func (m *Master) Register(ctx context.Context) error {
	host, _ := os.Hostname()
	const noPort = math.MaxUint64 // -1
	request := message{}.withText(registerHost, host).withNumber(registerPort, noPort).withText(registerTrackingURL, "")
	_, err := m.call(ctx, "registerApplicationMaster", request)
	if thrown(err, "InvalidApplicationMasterRequestException") && strings.Contains(err.Error(), "already registered") {
		err = nil // The answer to an earlier try was lost.
	}
	m.responseID = 0
	return err
}

// Heartbeat keeps the application alive. YARN gives up on a master after ten
// minutes without one.
func (m *Master) Heartbeat(ctx context.Context) error {
	answer, err := m.call(ctx, "allocate", message{}.withNumber(allocateResponseID, m.responseID).withFloat(allocateProgress, 0.5))
	if isUnregistered(err) {
		return m.Register(ctx)
	}
	if err != nil {
		return err
	}
	m.responseID = answer.number(allocatedResponseID)
	if rolled := answer.get(allocatedToken); rolled != nil {
		m.token = tokenFrom(rolled)
		m.disconnect()
	}
	return nil
}

// Finish ends the application. Without it, YARN takes the master's exit for a
// crash, whatever its exit code.
func (m *Master) Finish(ctx context.Context, succeeded bool, diagnostics string) error {
	defer m.disconnect()
	status := uint64(finalStatusFailed)
	if succeeded {
		status = finalStatusSucceeded
	}
	request := message{}.withText(finishDiagnostics, diagnostics).withText(finishTrackingURL, "").withNumber(finishStatus, status)
	return backoff.Policy{First: 10 * time.Millisecond, Max: time.Second}.Retry(ctx, func() (bool, error) {
		answer, err := m.call(ctx, "finishApplicationMaster", request)
		if isUnregistered(err) {
			err = m.Register(ctx)
		}
		// The answer is no until the ResourceManager has stored the outcome.
		return err == nil && answer.number(finishedIsUnregistered) == 0, err
	})
}

func (m *Master) call(ctx context.Context, method string, request message) (answer message, err error) {
	if len(m.schedulers) == 0 {
		return nil, errors.New("no scheduler address is known")
	}
	err = backoff.Policy{First: 50 * time.Millisecond, Max: 2 * time.Second}.Retry(ctx, func() (again bool, err error) {
		answer, err = m.callOnce(ctx, method, request)
		if err == nil {
			return false, nil
		}
		m.disconnect()
		_, remote := errors.AsType[*remoteError](err)
		switch {
		case thrown(err, "ApplicationAttemptNotFoundException", "InvalidToken"):
			return false, fmt.Errorf("the ResourceManager has ended this attempt: %w", err)
		case errors.Is(err, errUnsupported), remote && !thrown(err, "StandbyException", "RetriableException"):
			return false, fmt.Errorf("%s: %w", method, err)
		}
		m.current = (m.current + 1) % len(m.schedulers)
		return true, fmt.Errorf("%s: %w", method, err)
	})
	return answer, err
}

func (m *Master) callOnce(ctx context.Context, method string, request message) (answer message, err error) {
	if m.conn == nil {
		m.conn, err = dial(ctx, m.schedulers[m.current], m.token)
		if err != nil {
			return nil, err
		}
	}
	return m.conn.call(method, request)
}

func (m *Master) disconnect() {
	if m.conn != nil {
		m.conn.Close()
		m.conn = nil
	}
}

// isUnregistered reports whether a restarted ResourceManager wants a new registration.
func isUnregistered(err error) bool { return thrown(err, "ApplicationMasterNotRegisteredException") }

func thrown(err error, classes ...string) bool {
	remote, ok := errors.AsType[*remoteError](err)
	return ok && slices.ContainsFunc(classes, func(class string) bool { return strings.HasSuffix(remote.class, class) })
}
