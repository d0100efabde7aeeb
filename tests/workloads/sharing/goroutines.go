// SPDX-License-Identifier: GPL-2.0-only
// Eight goroutines, which the scheduler moves between threads.
//
//	CASE    right answer
//	slice   false sharing of the elements of `counts`
//	fixed   none: the same, after the report's advice
//	struct  false sharing of `hits` and `misses`
//	mutex   false sharing of the elements of `shards`
package main

import (
	"os"
	"sync"
	"sync/atomic"
)

const workers, operations = 8, 5000000

type padded struct {
	value int64
	_     [64]byte
}

type stats struct{ hits, misses int64 }

type shard struct {
	lock  sync.Mutex
	count int64
}

func run(count int, times int, work func(int)) {
	var done sync.WaitGroup
	for worker := 0; worker < count; worker++ {
		done.Add(1)
		go func(worker int) {
			for i := 0; i < times; i++ {
				work(worker)
			}
			done.Done()
		}(worker)
	}
	done.Wait()
}

func main() {
	switch os.Args[1] {
	case "slice":
		counts := make([]int64, workers)
		run(workers, operations, func(worker int) { atomic.AddInt64(&counts[worker], 1) })
	case "fixed":
		counts := make([]padded, workers)
		run(workers, 4*operations, func(worker int) { atomic.AddInt64(&counts[worker].value, 1) })
	case "mutex":
		shards := make([]shard, 4)
		run(4, operations, func(worker int) {
			shards[worker].lock.Lock()
			shards[worker].count++
			shards[worker].lock.Unlock()
		})
	default:
		totals := new(stats)
		run(2, 4*operations, func(worker int) {
			if worker == 0 {
				atomic.AddInt64(&totals.hits, 1)
			} else {
				atomic.AddInt64(&totals.misses, 1)
			}
		})
	}
}
