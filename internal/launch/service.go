package launch

import "time"

const (
	// ServiceStopWait is how long a service gets to exit after SIGTERM. It is never killed.
	ServiceStopWait = 30 * time.Second
	// ServiceGrace is how long its copy under the debugger gets, which is killed after that.
	ServiceGrace = 10 * time.Second
	// ServicePortWait is how long the ports of a restored service get to answer.
	ServicePortWait = time.Minute
)

// Service names one running process, and no later one with the same id.
type Service struct {
	PID int `json:"pid"`
	// Birth is its start time in the system's own unit, which no change of the clock moves.
	Birth uint64 `json:"birth"`
	// StopWait shortens ServiceStopWait.
	StopWait time.Duration `json:"stopWait,omitempty"`
}

// Replacement has a supervisor stop a service, run it again under the debugger, and restore it afterwards.
type Replacement struct {
	Service
	// Options go after the program's name. They and Additions are all that differs from the service.
	Options   []string   `json:"options"`
	Additions []Addition `json:"additions,omitempty"`
}

// Addition goes into an environment variable, whose value only the supervisor knows.
type Addition struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Separator stands between Value and what the variable held. Without one, Value replaces that.
	Separator string `json:"separator,omitempty"`
}

// Receipt says what became of a service.
type Receipt struct {
	// Restored says that it was started again as it was found, and still ran after the check of its ports.
	Restored bool `json:"restored"`
	// PID is the service's process now: the new one, the old one if that never stopped, or zero.
	PID   int    `json:"pid,omitempty"`
	Birth uint64 `json:"birth,omitempty"`
	// Ports answer. SilentPorts were open before, and do not.
	Ports       []int `json:"ports,omitempty"`
	SilentPorts []int `json:"silentPorts,omitempty"`
	// Output says what happens to its output, unless that goes where it went before.
	Output string `json:"output,omitempty"`
	// Problem says what could not be put back, and what to do about it.
	Problem string `json:"problem,omitempty"`
}

// ServiceError is a failed launch in place of a service.
type ServiceError struct {
	Err     error
	Receipt Receipt
}

func (e *ServiceError) Error() string { return e.Err.Error() }

func (e *ServiceError) Unwrap() error { return e.Err }
