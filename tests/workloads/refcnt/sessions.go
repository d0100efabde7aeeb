// Goroutines make sessions while their stacks grow, and one session in fifty keeps a reference.
package main

import (
	"fmt"
	"sync"
)

type session struct{ references int }

// All sessions stay reachable, so that the collector reuses no address.
var sessions [200]*session

//go:noinline
func deepen(depth int) int {
	if depth == 0 {
		return 0
	}
	return deepen(depth-1) + 1
}

//go:noinline
func newSession() *session {
	deepen(2000)
	return &session{1}
}

// Its large frame makes the stack grow in its first instructions, which then run again.
//
//go:noinline
func hold(s *session) {
	var padding [12000]int
	padding[s.references] = deepen(1)
	s.references += padding[1]
}

//go:noinline
func drop(s *session) { s.references-- }

func serve(number int, done *sync.WaitGroup) {
	defer done.Done()
	s := newSession()
	sessions[number] = s
	hold(s)
	if number%50 != 7 {
		drop(s)
	}
	drop(s)
}

func main() {
	var done sync.WaitGroup
	for number := range sessions {
		done.Add(1)
		go serve(number, &done)
	}
	done.Wait()
	fmt.Println("done")
}
