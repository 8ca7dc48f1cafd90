package layout

import (
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// chain describes nodes of one class. The first of their fields is the link to follow.
type chain struct {
	r      *mirror.Reader
	class  string
	fields []string
}

// follow collects up to n items from the nodes that keep accepts.
func (c chain) follow(node jdwp.Value, n int, keep func(node jdwp.Value, fields []jdwp.Value) (item, bool)) ([]item, error) {
	var items []item
	visited := map[jdwp.Value]bool{}
	for !node.IsNull() && len(items) < n {
		if visited[node] { // a node that has left a concurrent queue points at itself
			return items, ErrChanged
		}
		if len(visited) == maxLinks {
			return items, ErrTooFar
		}
		visited[node] = true
		fields, err := ReadAs(c.r, node.Object(), c.class, c.fields...)
		if err != nil {
			return items, collected(err)
		}
		if it, kept := keep(node, fields); kept {
			items = append(items, it)
		}
		node = fields[0]
	}
	return items, nil
}

func everyItem(_ jdwp.Value, fields []jdwp.Value) (item, bool) { return element(fields[1]), true }

// liveItem skips the nodes of a queue that are placeholders, or whose element has been taken.
func liveItem(node jdwp.Value, fields []jdwp.Value) (item, bool) {
	isData := len(fields) < 3 || fields[2].Bool()
	return element(fields[1]), isData && !fields[1].IsNull() && fields[1] != node
}

// nodeClass returns the class that one of the collection's fields is declared with.
func (o instance) nodeClass(field string) string { return mirror.TypeName(o.t.Field(field).Signature) }

// doublyLinked walks from the nearer end.
func (o instance) doublyLinked(sizeField string) (store, error) {
	return o.clearing([]string{sizeField, "first", "last"}, func(values []jdwp.Value, start, count int) ([]item, error) {
		fromEnd := int(values[0].Int()) - start
		switch {
		case min(start, fromEnd-count) >= maxLinks:
			return nil, ErrTooFar
		case fromEnd >= start+count || fromEnd > maxLinks:
			items, err := chain{o.r, o.nodeClass("first"), []string{"next", "item"}}.follow(values[1], start+count, everyItem)
			return items[min(start, len(items)):], err
		}
		items, err := chain{o.r, o.nodeClass("last"), []string{"prev", "item"}}.follow(values[2], fromEnd, everyItem)
		if len(items) < fromEnd {
			return nil, err
		}
		slices.Reverse(items)
		return items, nil
	})
}

func (o instance) linkedBlockingQueue() (store, error) {
	head, err := o.header("count", "head")
	size := once(o.r, func() (int, error) {
		values, err := head()
		if err != nil || values[0].IsNull() {
			return 0, err
		}
		return header(func() ([]jdwp.Value, error) {
			return ReadAs(o.r, values[0].Object(), "java.util.concurrent.atomic.AtomicInteger", "value")
		}).first()
	})
	return store{size: size, page: o.queueWalk(head, "next", "item").page}, err
}

func (o instance) lockFreeQueue() (store, error) {
	head, err := o.header("head")
	switch o.t.Name {
	case "java.util.concurrent.LinkedTransferQueue": // waiting consumers are nodes too
		return o.queueWalk(head, "next", "item", "isData").counted(o.r), err
	case "java.util.concurrent.ConcurrentLinkedDeque":
		head = o.firstOfDeque(head)
	}
	return o.queueWalk(head, "next", "item").counted(o.r), err
}

// firstOfDeque walks back from the head, which lags behind addFirst.
func (o instance) firstOfDeque(head header) header {
	return once(o.r, func() ([]jdwp.Value, error) {
		values, err := head()
		if err != nil {
			return nil, err
		}
		first := values[0]
		_, err = chain{o.r, o.nodeClass("head"), []string{"prev"}}.follow(first, 1, func(node jdwp.Value, _ []jdwp.Value) (item, bool) {
			first = node
			return item{}, false
		})
		return []jdwp.Value{first}, err
	})
}

// queueWalk starts at the node in the header's last field.
func (o instance) queueWalk(head header, fields ...string) walk {
	return func(n int) ([]item, error) {
		values, err := head()
		if err != nil {
			return nil, err
		}
		return chain{o.r, o.nodeClass("head"), fields}.follow(values[len(values)-1], n, liveItem)
	}
}
