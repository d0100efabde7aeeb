// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the history of the recorded machine: its threads, their address spaces and their mappings.
 *
 * Tasks and dsos are numbered densely, in an order that depends on the recording alone, so that a
 * scan can count by number and leave the names until afterwards.
 */
#pragma once

#include "data/side_band.h"
#include "session/address_space.h"

/* A thread for as long as it keeps its name and its address space. */
struct task {
	u32 id;
	u32 thread; /* the id of the thread's first task: unlike a tid, it is never reused */
	u32 parent; /* of a thread's first task: the `thread` that started it, or 0 */
	u32 pid, tid;
	u64 first_time, last_time;
	const char *comm; /* interned; ":TID" if the recording gives none */
	bool is_named;
	bool ends_in_exit;
	struct address_space *space;
};

struct machine;

struct machine *machine__new(const struct env *env, const struct symbol_options *options,
			     struct notes *notes);
void machine__delete(struct machine *machine);

/* Call these in time order, and then seal the machine. Look things up only after that. */
void machine__fork(struct machine *machine, u64 time, const struct task_record *fork,
		   bool inherits_mappings);
void machine__exit_thread(struct machine *machine, u32 tid);
void machine__comm(struct machine *machine, u64 time, const struct comm_record *comm);
void machine__mmap(struct machine *machine, u64 time, u8 cpumode, const struct mmap_record *mmap);
void machine__ksymbol(struct machine *machine, u64 time, const struct ksymbol_record *ksymbol);
void machine__see_thread(struct machine *machine, u64 time, u32 pid, u32 tid);
void machine__seal(struct machine *machine);

size_t machine__task_count(const struct machine *machine);
const struct task *machine__task(const struct machine *machine, u32 id);

/* Every sample's thread has a task, whatever the time. Another tid gets that of ID_UNKNOWN. */
const struct task *machine__task_at(const struct machine *machine, u32 tid, u64 time);

/* Whether a recorded thread ever had this id. */
static inline bool machine__has_thread(const struct machine *machine, u32 tid)
{
	return tid && tid != ID_UNKNOWN && machine__task_at(machine, tid, UINT64_MAX)->tid == tid;
}

/* Dso 0, "[unknown]", stands for all that lies in no mapping. */
enum {
	DSO_ID_UNKNOWN = 0
};

size_t machine__dso_count(const struct machine *machine);
struct dso *machine__dso(const struct machine *machine, u32 id);

/* The kernel proper. There is one even where the recording does not map it. */
struct dso *machine__kernel(const struct machine *machine);
const struct address_space *machine__kernel_space(const struct machine *machine);

/* As uname gives it; NULL if the recording does not say. */
const char *machine__architecture(const struct machine *machine);
