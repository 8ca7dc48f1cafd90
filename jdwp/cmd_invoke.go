package jdwp

// InvokeOptions is a set of bits. With none, all threads run during the call and all are suspended after it.
type InvokeOptions int

// The bits of [InvokeOptions].
const (
	InvokeSingleThreaded InvokeOptions = 1 // resume only the invoking thread
	InvokeNonVirtual     InvokeOptions = 2 // call the named method, not its override
)

// InvokeResult is how a call ended. A throw is a successful reply, so check Exception first.
type InvokeResult struct {
	Value     Value
	Exception ObjectID // 0 unless the method threw
}

// InvokeMethod calls an instance method of class on object.
//
// The thread must have been suspended by an event, exactly once. The call resumes it, which ends its frame ids, and
// events can stop it again before the reply. The JVM checks neither the number nor the types of the arguments, nor the
// receiver's type, and a mistake can crash it. The result can be collected before the next command.
func (c *Conn) InvokeMethod(object ObjectID, thread ThreadID, class TypeID, method MethodID, args []Value, options InvokeOptions) *Call[InvokeResult] {
	return c.invoke(c.begin(setObject, 6).object(object).thread(thread).typeID(class), method, args, options)
}

// InvokeStatic calls a static method of a class, under the rules of [Conn.InvokeMethod].
func (c *Conn) InvokeStatic(class TypeID, thread ThreadID, method MethodID, args []Value, options InvokeOptions) *Call[InvokeResult] {
	return c.invoke(c.begin(setClassType, 3).typeID(class).thread(thread), method, args, options)
}

// InvokeInterfaceStatic calls a static method of an interface, under the rules of [Conn.InvokeMethod].
func (c *Conn) InvokeInterfaceStatic(iface TypeID, thread ThreadID, method MethodID, args []Value, options InvokeOptions) *Call[InvokeResult] {
	return c.invoke(c.begin(setInterfaceType, 1).typeID(iface).thread(thread), method, args, options)
}

// NewInstance makes an object with a constructor, under the rules of [Conn.InvokeMethod].
func (c *Conn) NewInstance(class TypeID, thread ThreadID, constructor MethodID, args []Value, options InvokeOptions) *Call[InvokeResult] {
	return c.invoke(c.begin(setClassType, 4).typeID(class).thread(thread), constructor, args, options)
}

func (c *Conn) invoke(e *encoder, method MethodID, args []Value, options InvokeOptions) *Call[InvokeResult] {
	e.method(method).int(len(args))
	for _, arg := range args {
		e.value(arg)
	}
	return send(c, e.int(int(options)), func(d *decoder) InvokeResult {
		return InvokeResult{d.value(), d.value().Object()}
	})
}
