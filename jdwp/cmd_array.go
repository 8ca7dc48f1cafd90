package jdwp

// NewArray makes an array of a loaded array type. It can be collected before the next command.
func (c *Conn) NewArray(arrayType TypeID, length int) *Call[ObjectID] {
	return send(c, c.begin(setArrayType, 1).typeID(arrayType).int(length), func(d *decoder) ObjectID {
		return d.value().Object()
	})
}

// ArrayLength returns the length of an array.
func (c *Conn) ArrayLength(array ObjectID) *Call[int] {
	return send(c, c.begin(setArray, 1).object(array), (*decoder).int)
}

// ArrayValues reads count elements from index first; a count of -1 reads to the end. A range past the end is an error,
// and on some JDKs so is any read of an empty array. Reading 100,000 objects at once ends the JVM's connection; 32,768 is safe.
func (c *Conn) ArrayValues(array ObjectID, first, count int) *Call[[]Value] {
	return send(c, c.begin(setArray, 2).object(array).int(first).int(count), func(d *decoder) []Value {
		tag := Tag(d.byte())
		values := list(d, func(d *decoder) Value {
			if tag.IsObject() { // only references have a tag each
				return d.value()
			}
			return d.untagged(tag)
		})
		if count >= 0 {
			d.expect(len(values), count)
		}
		return values
	})
}

// ArrayBytes is [Conn.ArrayValues] for a byte array, in a sixteenth of the memory.
func (c *Conn) ArrayBytes(array ObjectID, first, count int) *Call[[]byte] {
	return send(c, c.begin(setArray, 2).object(array).int(first).int(count), func(d *decoder) []byte {
		if tag := Tag(d.byte()); tag != TagByte {
			d.fail("elements with tag %q where bytes were asked for", rune(tag))
		}
		data := d.bytes()
		if count >= 0 {
			d.expect(len(data), count)
		}
		return data
	})
}

// SetArrayValues writes elements from index first. They travel without tags, so they must have exactly the array's
// element type.
func (c *Conn) SetArrayValues(array ObjectID, first int, values []Value) *Call[struct{}] {
	e := c.begin(setArray, 3).object(array).int(first).int(len(values))
	for _, v := range values {
		e.untagged(v)
	}
	return sendEmpty(c, e)
}

// SetArrayBytes is [Conn.SetArrayValues] for a byte array.
func (c *Conn) SetArrayBytes(array ObjectID, first int, data []byte) *Call[struct{}] {
	return sendEmpty(c, c.begin(setArray, 3).object(array).int(first).bytes(data))
}
