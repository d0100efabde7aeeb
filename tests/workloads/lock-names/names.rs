// SPDX-License-Identifier: GPL-2.0-only
// Ways to reach a lock in Rust. It is compiled and never run.
use std::sync::{Arc, Mutex};

#[repr(C)]
pub struct Journal {
    pub bytes: u64,
    pub entries: Mutex<u64>,
}

#[no_mangle]
pub static CACHE: Journal = Journal { bytes: 0, entries: Mutex::new(0) };

#[no_mangle]
pub fn by_arc(journal: &Arc<Journal>) {
    *journal.entries.lock().unwrap() += 1;
}

#[no_mangle]
pub fn by_bare(count: &Arc<Mutex<u32>>) {
    *count.lock().unwrap() += 1;
}

#[no_mangle]
pub fn by_reference(journal: &Journal) {
    *journal.entries.lock().unwrap() += 2;
}
