package jdwp

import (
	"errors"
	"fmt"
)

// Failures that do not come from the JVM. They may be wrapped, so test with [errors.Is].
var (
	// ErrClosed means that the connection has ended, for whatever reason.
	ErrClosed = errors.New("the connection to the JVM is closed")
	// ErrNotJVM means that the peer did not complete the handshake.
	ErrNotJVM = errors.New("the peer did not answer as a JVM's debug agent")
	// ErrTooLarge means that a command or its reply exceeds [MaxPacket]. The connection stays usable.
	ErrTooLarge = errors.New("the JDWP packet is too large")
)

var errMalformed = errors.New("malformed JDWP packet")

// Error is a code with which the JVM refused a command. [Call.Wait] returns it unwrapped.
type Error uint16

// The error codes of the protocol.
const (
	ErrInvalidThread                       Error = 10
	ErrInvalidThreadGroup                  Error = 11
	ErrInvalidPriority                     Error = 12
	ErrThreadNotSuspended                  Error = 13
	ErrThreadSuspended                     Error = 14
	ErrThreadNotAlive                      Error = 15
	ErrInvalidObject                       Error = 20
	ErrInvalidClass                        Error = 21
	ErrClassNotPrepared                    Error = 22
	ErrInvalidMethodID                     Error = 23
	ErrInvalidLocation                     Error = 24
	ErrInvalidFieldID                      Error = 25
	ErrInvalidFrameID                      Error = 30
	ErrNoMoreFrames                        Error = 31
	ErrOpaqueFrame                         Error = 32
	ErrNotCurrentFrame                     Error = 33
	ErrTypeMismatch                        Error = 34
	ErrInvalidSlot                         Error = 35
	ErrDuplicate                           Error = 40
	ErrNotFound                            Error = 41
	ErrInvalidModule                       Error = 42
	ErrInvalidMonitor                      Error = 50
	ErrNotMonitorOwner                     Error = 51
	ErrInterrupt                           Error = 52
	ErrInvalidClassFormat                  Error = 60
	ErrCircularClassDefinition             Error = 61
	ErrFailsVerification                   Error = 62
	ErrAddMethodNotImplemented             Error = 63
	ErrSchemaChangeNotImplemented          Error = 64
	ErrInvalidTypestate                    Error = 65
	ErrHierarchyChangeNotImplemented       Error = 66
	ErrDeleteMethodNotImplemented          Error = 67
	ErrUnsupportedVersion                  Error = 68
	ErrNamesDontMatch                      Error = 69
	ErrClassModifiersChangeNotImplemented  Error = 70
	ErrMethodModifiersChangeNotImplemented Error = 71
	ErrClassAttributeChangeNotImplemented  Error = 72
	ErrNotImplemented                      Error = 99
	ErrNullPointer                         Error = 100
	ErrAbsentInformation                   Error = 101
	ErrInvalidEventType                    Error = 102
	ErrIllegalArgument                     Error = 103
	ErrOutOfMemory                         Error = 110
	ErrAccessDenied                        Error = 111
	ErrVMDead                              Error = 112
	ErrInternal                            Error = 113
	ErrUnattachedThread                    Error = 115
	ErrInvalidTag                          Error = 500
	ErrAlreadyInvoking                     Error = 502
	ErrInvalidIndex                        Error = 503
	ErrInvalidLength                       Error = 504
	ErrInvalidString                       Error = 506
	ErrInvalidClassLoader                  Error = 507
	ErrInvalidArray                        Error = 508
	ErrTransportLoad                       Error = 509
	ErrTransportInit                       Error = 510
	ErrNativeMethod                        Error = 511
	ErrInvalidCount                        Error = 512
)

// Error returns the code's name in the specification, and its number.
func (e Error) Error() string {
	if name, known := errorNames[e]; known {
		return fmt.Sprintf("JDWP error %s (%d)", name, uint16(e))
	}
	return fmt.Sprintf("JDWP error %d", uint16(e))
}

var errorNames = map[Error]string{
	ErrInvalidThread:                       "INVALID_THREAD",
	ErrInvalidThreadGroup:                  "INVALID_THREAD_GROUP",
	ErrInvalidPriority:                     "INVALID_PRIORITY",
	ErrThreadNotSuspended:                  "THREAD_NOT_SUSPENDED",
	ErrThreadSuspended:                     "THREAD_SUSPENDED",
	ErrThreadNotAlive:                      "THREAD_NOT_ALIVE",
	ErrInvalidObject:                       "INVALID_OBJECT",
	ErrInvalidClass:                        "INVALID_CLASS",
	ErrClassNotPrepared:                    "CLASS_NOT_PREPARED",
	ErrInvalidMethodID:                     "INVALID_METHODID",
	ErrInvalidLocation:                     "INVALID_LOCATION",
	ErrInvalidFieldID:                      "INVALID_FIELDID",
	ErrInvalidFrameID:                      "INVALID_FRAMEID",
	ErrNoMoreFrames:                        "NO_MORE_FRAMES",
	ErrOpaqueFrame:                         "OPAQUE_FRAME",
	ErrNotCurrentFrame:                     "NOT_CURRENT_FRAME",
	ErrTypeMismatch:                        "TYPE_MISMATCH",
	ErrInvalidSlot:                         "INVALID_SLOT",
	ErrDuplicate:                           "DUPLICATE",
	ErrNotFound:                            "NOT_FOUND",
	ErrInvalidModule:                       "INVALID_MODULE",
	ErrInvalidMonitor:                      "INVALID_MONITOR",
	ErrNotMonitorOwner:                     "NOT_MONITOR_OWNER",
	ErrInterrupt:                           "INTERRUPT",
	ErrInvalidClassFormat:                  "INVALID_CLASS_FORMAT",
	ErrCircularClassDefinition:             "CIRCULAR_CLASS_DEFINITION",
	ErrFailsVerification:                   "FAILS_VERIFICATION",
	ErrAddMethodNotImplemented:             "ADD_METHOD_NOT_IMPLEMENTED",
	ErrSchemaChangeNotImplemented:          "SCHEMA_CHANGE_NOT_IMPLEMENTED",
	ErrInvalidTypestate:                    "INVALID_TYPESTATE",
	ErrHierarchyChangeNotImplemented:       "HIERARCHY_CHANGE_NOT_IMPLEMENTED",
	ErrDeleteMethodNotImplemented:          "DELETE_METHOD_NOT_IMPLEMENTED",
	ErrUnsupportedVersion:                  "UNSUPPORTED_VERSION",
	ErrNamesDontMatch:                      "NAMES_DONT_MATCH",
	ErrClassModifiersChangeNotImplemented:  "CLASS_MODIFIERS_CHANGE_NOT_IMPLEMENTED",
	ErrMethodModifiersChangeNotImplemented: "METHOD_MODIFIERS_CHANGE_NOT_IMPLEMENTED",
	ErrClassAttributeChangeNotImplemented:  "CLASS_ATTRIBUTE_CHANGE_NOT_IMPLEMENTED",
	ErrNotImplemented:                      "NOT_IMPLEMENTED",
	ErrNullPointer:                         "NULL_POINTER",
	ErrAbsentInformation:                   "ABSENT_INFORMATION",
	ErrInvalidEventType:                    "INVALID_EVENT_TYPE",
	ErrIllegalArgument:                     "ILLEGAL_ARGUMENT",
	ErrOutOfMemory:                         "OUT_OF_MEMORY",
	ErrAccessDenied:                        "ACCESS_DENIED",
	ErrVMDead:                              "VM_DEAD",
	ErrInternal:                            "INTERNAL",
	ErrUnattachedThread:                    "UNATTACHED_THREAD",
	ErrInvalidTag:                          "INVALID_TAG",
	ErrAlreadyInvoking:                     "ALREADY_INVOKING",
	ErrInvalidIndex:                        "INVALID_INDEX",
	ErrInvalidLength:                       "INVALID_LENGTH",
	ErrInvalidString:                       "INVALID_STRING",
	ErrInvalidClassLoader:                  "INVALID_CLASS_LOADER",
	ErrInvalidArray:                        "INVALID_ARRAY",
	ErrTransportLoad:                       "TRANSPORT_LOAD",
	ErrTransportInit:                       "TRANSPORT_INIT",
	ErrNativeMethod:                        "NATIVE_METHOD",
	ErrInvalidCount:                        "INVALID_COUNT",
}
