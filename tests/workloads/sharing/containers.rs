// SPDX-License-Identifier: GPL-2.0-only
// Sharing in Rust's containers.
//
//   CASE    right answer
//   vec     false sharing of two elements of `counters`
//   fixed   none: the same, after the report's advice
//   mutex   false sharing of two elements of `shards`, a Vec of Mutexes in an Arc
//   arc     true sharing of the reference count of `settings`
//   struct  false sharing of `hits` and `misses`, in an Arc
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

#[repr(align(64))]
#[derive(Default)]
struct Padded(AtomicU64);

#[derive(Default)]
#[repr(C, align(16))]
struct Stats {
    hits: AtomicU64,
    misses: AtomicU64,
}

fn run_pair(operations: u64, work: impl Fn(usize) + Sync) {
    std::thread::scope(|scope| {
        for thread in 0..2 {
            let work = &work;
            scope.spawn(move || (0..operations).for_each(|_| work(thread)));
        }
    });
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let operations = arguments.get(2).map_or(20, |text| text.parse().unwrap()) * 1_000_000;

    match arguments[1].as_str() {
        "vec" => {
            let counters: Vec<AtomicU64> = (0..8).map(|_| AtomicU64::new(0)).collect();
            run_pair(operations, |thread| _ = counters[thread].fetch_add(1, Relaxed));
        }
        "fixed" => {
            let counters: Vec<Padded> = (0..8).map(|_| Padded::default()).collect();
            run_pair(4 * operations, |thread| _ = counters[thread].0.fetch_add(1, Relaxed));
        }
        "mutex" => {
            let shards: Arc<Vec<Mutex<u16>>> = Arc::new(
                (0..8).map(|_| Mutex::new(0)).collect(),
            );
            run_pair(operations / 2, |thread| *shards[thread].lock().unwrap() ^= 1);
        }
        "arc" => {
            let settings = Arc::new(1u64);
            run_pair(operations / 2, |_| drop(black_box(Arc::clone(&settings))));
        }
        _ => {
            let stats = Arc::new(Stats::default());
            run_pair(operations, |thread| {
                [&stats.hits, &stats.misses][thread].fetch_add(1, Relaxed);
            });
        }
    }
}
