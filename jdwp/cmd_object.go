package jdwp

// ObjectType returns an object's runtime type.
func (c *Conn) ObjectType(object ObjectID) *Call[Type] {
	return send(c, c.begin(setObject, 1).object(object), (*decoder).taggedType)
}

// FieldValues reads instance fields. A static field, or one that the object's class lacks, gives wrong data or crashes
// the JVM.
func (c *Conn) FieldValues(object ObjectID, fields []FieldID) *Call[[]Value] {
	return send(c, c.begin(setObject, 2).object(object).fields(fields), valuesFor(len(fields)))
}

// SetFieldValues writes instance fields. The JVM checks neither their types nor that they are not final.
func (c *Conn) SetFieldValues(object ObjectID, values []FieldValue) *Call[struct{}] {
	return sendEmpty(c, c.begin(setObject, 3).object(object).fieldValues(values))
}

// MonitorInfo is the state of an object's monitor.
type MonitorInfo struct {
	Owner      ThreadID // 0 when it is free, or held by a virtual thread
	EntryCount int
	Waiters    []ThreadID
}

// MonitorInfo returns the state of an object's monitor. All threads should be suspended.
func (c *Conn) MonitorInfo(object ObjectID) *Call[MonitorInfo] {
	return send(c, c.begin(setObject, 5).object(object), func(d *decoder) MonitorInfo {
		return MonitorInfo{d.thread(), d.int(), d.threads()}
	})
}

// DisableCollection keeps an object alive. Whether two of these need two EnableCollection depends on the JDK.
func (c *Conn) DisableCollection(object ObjectID) *Call[struct{}] {
	return sendEmpty(c, c.begin(setObject, 7).object(object))
}

// EnableCollection undoes [Conn.DisableCollection].
func (c *Conn) EnableCollection(object ObjectID) *Call[struct{}] {
	return sendEmpty(c, c.begin(setObject, 8).object(object))
}

// VisibleClasses lists the types that a class loader has been asked for and found, itself or through its parents.
func (c *Conn) VisibleClasses(loader ObjectID) *Call[[]Type] {
	return send(c, c.begin(setClassLoader, 1).object(loader), func(d *decoder) []Type {
		return list(d, (*decoder).taggedType)
	})
}

// ReflectedType returns the type that a java.lang.Class object stands for.
func (c *Conn) ReflectedType(classObject ObjectID) *Call[Type] {
	return send(c, c.begin(setClassObject, 1).object(classObject), (*decoder).taggedType)
}
