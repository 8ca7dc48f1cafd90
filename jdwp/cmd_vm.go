package jdwp

// Version describes a JVM.
type Version struct {
	Description  string
	Major, Minor int    // of JDWP: 1.8 on JDK 8, and from JDK 9 Major is the release
	VMVersion    string // the property java.version
	VMName       string // the property java.vm.name
}

// Version describes the JVM.
func (c *Conn) Version() *Call[Version] {
	return send(c, c.begin(setVM, 1), func(d *decoder) Version {
		return Version{d.string(), d.int(), d.int(), d.string(), d.string()}
	})
}

// Class is a loaded reference type.
type Class struct {
	Kind      TypeTag
	ID        TypeID
	Signature string // such as "Ljava/lang/String;"
	Generic   string // the generic signature, if any; only from AllClasses
	Status    ClassStatus
}

// ClassesBySignature lists the loaded types with a signature: one for each loader that has defined it.
func (c *Conn) ClassesBySignature(signature string) *Call[[]Class] {
	return send(c, c.begin(setVM, 2).string(signature), func(d *decoder) []Class {
		return list(d, func(d *decoder) Class {
			return Class{Kind: TypeTag(d.byte()), ID: d.typeID(), Signature: signature, Status: d.status()}
		})
	})
}

// AllClasses lists every loaded type. It is slow, and commands behind it wait.
func (c *Conn) AllClasses() *Call[[]Class] {
	return send(c, c.begin(setVM, 20), func(d *decoder) []Class {
		return list(d, func(d *decoder) Class {
			return Class{TypeTag(d.byte()), d.typeID(), d.string(), d.string(), d.status()}
		})
	})
}

// AllThreads lists the live threads. Virtual ones are left out unless the agent has includevirtualthreads=y.
func (c *Conn) AllThreads() *Call[[]ThreadID] { return send(c, c.begin(setVM, 4), (*decoder).threads) }

// Dispose makes the JVM clear all requests, resume all threads and close the connection.
func (c *Conn) Dispose() *Call[struct{}] { return sendEmpty(c, c.begin(setVM, 6)) }

func (c *Conn) idSizes() *Call[idSizes] {
	return send(c, c.begin(setVM, 7), func(d *decoder) idSizes {
		size := func() uint8 {
			n := d.int()
			if n < 1 || n > 8 {
				d.fail("ids of %d bytes", n)
			}
			return uint8(n)
		}
		return idSizes{field: size(), method: size(), object: size(), refType: size(), frame: size()}
	})
}

// SuspendVM adds one to the suspend count of every thread.
func (c *Conn) SuspendVM() *Call[struct{}] { return sendEmpty(c, c.begin(setVM, 8)) }

// ResumeVM takes one from the suspend count of every thread, whatever suspended it.
func (c *Conn) ResumeVM() *Call[struct{}] { return sendEmpty(c, c.begin(setVM, 9)) }

// Exit ends the JVM without running its shutdown hooks. The connection may end before the reply.
func (c *Conn) Exit(code int) *Call[struct{}] { return sendEmpty(c, c.begin(setVM, 10).int(code)) }

// CreateString makes a string in the JVM. It can be collected before the next command.
func (c *Conn) CreateString(text string) *Call[ObjectID] {
	return send(c, c.begin(setVM, 11).string(text), (*decoder).object)
}

// ClassPaths is where a JVM looks for classes.
type ClassPaths struct {
	BaseDir       string // what relative entries are relative to
	ClassPath     []string
	BootClassPath []string // empty from JDK 9
}

// ClassPaths returns the JVM's class paths.
func (c *Conn) ClassPaths() *Call[ClassPaths] {
	return send(c, c.begin(setVM, 13), func(d *decoder) ClassPaths {
		return ClassPaths{d.string(), list(d, (*decoder).string), list(d, (*decoder).string)}
	})
}

// Receipt says how many times the JVM has sent an object's id.
type Receipt struct {
	Object ObjectID
	Count  int
}

// DisposeObjects gives ids back. The JVM frees an id once it has back as many as it sent.
// A count that is too high aborts HotSpot.
func (c *Conn) DisposeObjects(receipts []Receipt) *Call[struct{}] {
	e := c.begin(setVM, 14).int(len(receipts))
	for _, r := range receipts {
		e.object(r.Object).int(r.Count)
	}
	return sendEmpty(c, e)
}

// Capabilities lists the optional features that a JVM has.
type Capabilities struct {
	WatchFieldModification        bool
	WatchFieldAccess              bool
	GetBytecodes                  bool
	GetSyntheticAttribute         bool
	GetOwnedMonitorInfo           bool
	GetCurrentContendedMonitor    bool
	GetMonitorInfo                bool
	RedefineClasses               bool
	AddMethod                     bool
	UnrestrictedlyRedefineClasses bool
	PopFrames                     bool
	UseInstanceFilters            bool
	GetSourceDebugExtension       bool
	RequestVMDeathEvent           bool
	SetDefaultStratum             bool
	GetInstanceInfo               bool
	RequestMonitorEvents          bool
	GetMonitorFrameInfo           bool
	UseSourceNameFilters          bool
	GetConstantPool               bool
	ForceEarlyReturn              bool
}

// Capabilities returns the JVM's optional features (the command CapabilitiesNew).
func (c *Conn) Capabilities() *Call[Capabilities] {
	return send(c, c.begin(setVM, 17), func(d *decoder) Capabilities {
		can := d.bool // the fields are in the order of the wire
		return Capabilities{
			can(), can(), can(), can(), can(), can(), can(),
			can(), can(), can(), can(), can(), can(), can(),
			can(), can(), can(), can(), can(), can(), can(),
		}
	})
}

// ClassDefinition is a new class file for a loaded class.
type ClassDefinition struct {
	Class TypeID
	Bytes []byte
}

// RedefineClasses replaces the code of all the classes or of none. It silently clears their breakpoints.
func (c *Conn) RedefineClasses(classes []ClassDefinition) *Call[struct{}] {
	e := c.begin(setVM, 18).int(len(classes))
	for _, class := range classes {
		e.typeID(class.Class).bytes(class.Bytes)
	}
	return sendEmpty(c, e)
}
