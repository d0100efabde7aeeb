// SPDX-License-Identifier: GPL-2.0-only
//! Prints the nanoseconds waited for STORE, which compact() holds while get() waits, and then for
//! CATALOG, which reload() holds while browse() waits. Two threads idle throughout: one on a
//! condition variable, and one parked.
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, RwLock};
use std::thread;
use std::time::{Duration, Instant};

static STORE: Mutex<u64> = Mutex::new(0);
static CATALOG: RwLock<u64> = RwLock::new(0);
static STOP: Mutex<()> = Mutex::new(());
static STOPPED: Condvar = Condvar::new();
static DONE: AtomicBool = AtomicBool::new(false);
static STORE_NS: AtomicU64 = AtomicU64::new(0);
static CATALOG_NS: AtomicU64 = AtomicU64::new(0);

macro_rules! timed {
    ($total:ident, $take:expr) => {{
        let start = Instant::now();
        let guard = $take.unwrap();
        $total.fetch_add(start.elapsed().as_nanos() as u64, SeqCst);
        guard
    }};
}

#[inline(never)]
fn compact() {
    let _guard = timed!(STORE_NS, STORE.lock());
    thread::sleep(Duration::from_millis(60));
}

#[inline(never)]
fn get() {
    *timed!(STORE_NS, STORE.lock()) += 1;
}

#[inline(never)]
fn reload() {
    let _guard = timed!(CATALOG_NS, CATALOG.write());
    thread::sleep(Duration::from_millis(30));
}

#[inline(never)]
fn browse() {
    drop(timed!(CATALOG_NS, CATALOG.read()));
}

fn repeat(request: fn()) {
    while !DONE.load(SeqCst) {
        request();
        thread::sleep(Duration::from_micros(200));
    }
}

fn main() {
    let threads = [
        thread::spawn(|| {
            while !DONE.load(SeqCst) {
                thread::park();
            }
        }),
        thread::spawn(|| drop(STOPPED.wait_while(STOP.lock().unwrap(), |_| !DONE.load(SeqCst)))),
        thread::spawn(|| repeat(get)),
        thread::spawn(|| repeat(browse)),
    ];

    for _ in 0..8 {
        compact();
        reload();
    }
    let guard = STOP.lock();
    DONE.store(true, SeqCst);
    drop(guard);
    STOPPED.notify_one();
    for each in threads {
        each.thread().unpark();
        each.join().unwrap();
    }
    println!("{}\n{}", STORE_NS.load(SeqCst), CATALOG_NS.load(SeqCst));
}
