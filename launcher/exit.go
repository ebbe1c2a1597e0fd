package launcher

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
)

// wholeStatus returns the status that a JVM left in a Command's StatusFile, if that
// is how the command ended. The file may also be from a JVM that the command started.
func wholeStatus(command Command, exit int) (status int, ok bool) {
	text, _ := readLeft(command.StatusFile) // Without it, the exit code speaks.
	status, err := strconv.Atoi(text)
	if err != nil {
		return 0, false
	}
	if status%256 == 0 {
		return status, exit == 1
	}
	return status, exit == status&0xff
}

// unseenFailure returns the failure of a command that exited with 0, if its last step
// ended with a multiple of 256. Otherwise it returns nil.
func unseenFailure(command Command, stderr []byte) (*Result, error) {
	if command.StatusPattern == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile(command.StatusPattern)
	if err != nil {
		return nil, err
	}
	steps := pattern.FindAllSubmatch(stderr, -1)
	if len(steps) == 0 {
		return nil, nil
	}
	status, _ := strconv.Atoi(string(steps[len(steps)-1][1])) // A step that succeeded has no code.
	if status == 0 || status%256 != 0 {
		return nil, nil
	}
	message := fmt.Sprintf("%s failed with exit code %d; stderr ends:\n%s", filepath.Base(command.Program), status, Excerpt(stderr))
	return &Result{ErrorCode: strconv.Itoa(status), ErrorMessage: message}, nil
}

// errorCode returns the action's code for a command that failed with a status.
// whole says that it has all its bits, so that 255 is not Java's -1.
func errorCode(command Command, status int, whole bool) string {
	switch {
	case command.ErrorCode != "" && status%256 != 0:
		return command.ErrorCode
	case status == -1, status == 255 && !whole:
		return codeMinusOne
	}
	return strconv.Itoa(status)
}
