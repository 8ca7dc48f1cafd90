// Package jdwp speaks the debugger's side of the Java Debug Wire Protocol. It is the wire only: it caches nothing,
// counts no suspensions and checks no types.
//
// Each command is a method of [Conn] that queues a packet and returns a [Call] at once. The JVM runs commands in
// order, so queue all that do not depend on each other and then wait, and they cost one round trip:
//
//	name, frames := conn.ThreadName(thread), conn.Frames(thread, 0, jdwp.AllFrames)
//	text, err := name.Wait(ctx) // sends both
//
// A command that nobody waits on is sent by the next [Conn.Flush] or [Call.Wait]. Arguments are copied before the
// method returns.
//
// The JVM trusts its debugger. A field or method id used on the wrong class, or a value of the wrong type, gives wrong
// data or crashes the JVM; the commands concerned say so.
//
// Strings are UTF-8, except that a lone surrogate keeps its three bytes (WTF-8), in both directions.
package jdwp
