package mirror

import (
	"fmt"
	"iter"
	"runtime/debug"
	"sync"
)

// idleBranches bounds the coroutines that wait for work.
const idleBranches = 64

// branch is a coroutine that runs one piece of a Reader's work after another. They are reused because making one,
// and growing its stack for the evaluator, would be a large part of a hit's time.
type branch struct {
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool

	work  func(int) // nil once it has finished
	index int
}

func newBranch() *branch {
	b := &branch{}
	b.resume, b.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() { // the panic goes on in whoever resumed it, with that goroutine's stack
			if cause := recover(); cause != nil {
				panic(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			}
		}()
		for b.yield = yield; ; {
			b.work(b.index)
			if b.work = nil; !yield(struct{}{}) {
				return
			}
		}
	})
	return b
}

// branchPool holds idle branches until close.
type branchPool struct {
	mu     sync.Mutex
	idle   []*branch
	closed bool
}

func (p *branchPool) take() *branch {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return newBranch()
	}
	b := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return b
}

func (p *branchPool) put(b *branch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || len(p.idle) == idleBranches {
		b.stop()
		return
	}
	p.idle = append(p.idle, b)
}

func (p *branchPool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.idle {
		b.stop()
	}
	p.idle, p.closed = nil, true
}
