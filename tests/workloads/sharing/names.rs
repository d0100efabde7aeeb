// SPDX-License-Identifier: GPL-2.0-only
// As names.c, through the containers of Rust.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::Arc;

#[repr(C)]
pub struct Stats {
    pub hits: AtomicU64,
    pub misses: AtomicU64,
}

#[no_mangle]
pub static SLOTS: [AtomicU64; 4] = [const { AtomicU64::new(0) }; 4];

#[no_mangle]
pub fn by_arc(stats: &Arc<Stats>) {
    stats.misses.fetch_add(1, Relaxed);
}

#[no_mangle]
pub fn by_slice(counters: &[AtomicU64], i: usize) {
    counters[i].fetch_add(1, Relaxed);
}
