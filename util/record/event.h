// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses upstream's syntax for -e, such as "cycles:u,{a,b}", into a list of events to record.
 *
 * Parsing fills in only what an event's own text decides. All that depends on the recorder's other
 * options, or on what the kernel turns out to allow, is left for settings.h and sampler.h.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "data/format.h"

/* Where the kernel describes its events. Tests point these at trees of their own. */
struct event_sources {
	const char *sysfs;   /* NULL: /sys */
	const char *tracefs; /* NULL: where it is mounted */
};

enum stack_method {
	STACKS_AS_OTHERS, /* of an event: as --call-graph says; of the recorder: none */
	STACKS_NONE,
	STACKS_FRAME_POINTERS,
	STACKS_BRANCH_RECORDS,	  /* the processor's own stack of calls: Intel's LBR */
	STACKS_SNAPSHOT,	  /* user registers and a copy of the stack, to unwind later */
	STACKS_REDACTED_SNAPSHOT, /* only the words of those that unwinding needs: see redactor.h */
};

enum {
	USUAL_SNAPSHOT_SIZE = 8192
};

/* What a redacted snapshot keeps, besides what unwinding needs. */
enum kept_values {
	KEEP_NOTHING,
	KEEP_ARGUMENTS, /* the registers that may hold an address or a size */
	KEEP_OPERANDS,	/* the registers and stack words that may hold an address or an index */
};

struct stack_choice {
	enum stack_method method;
	u32 snapshot_size;
	u16 most_frames; /* 0: as many as the kernel allows */
};

/* The reasons for which an event may be switched off for a while: see sources/throttle.h. */
enum throttle_reason {
	THROTTLE_STACKS = 1 << 0,
	THROTTLE_SPINLOCKS = 1 << 1,
	THROTTLE_THREAD_STARTS = 1 << 2,
	THROTTLE_WAKE_UPS = 1 << 3,
};

struct event {
	char *name;		     /* as reports will show it */
	struct perf_event_attr attr; /* a period of 0 leaves the rate to the recorder */
	u32 leader;		     /* its place in the list: its own, unless it is a member */
	char *group_name;	     /* of the leader of "NAME{...}", or NULL */
	char *cpus;		     /* the list of CPUs that its PMU covers; NULL for all */
	char *system;		     /* of a tracepoint */
	char *format;		     /* of a tracepoint: the text of its format file */
	const char *filter;	     /* of a tracepoint, in the kernel's syntax; or NULL */
	char *user_filter;	     /* of --filter; it takes the place of `filter` */
	char *cgroup;		     /* it counts only there; or NULL */
	struct stack_choice stacks;
	bool has_privilege;	 /* it says :u, :k or :h, so no fallback may change those */
	bool wants_most_precise; /* :P: precise_ip starts at 3, and falls until the kernel agrees */
	bool needs_precision;	 /* it gives no addresses with a precise_ip of 0 */
	bool samples_by_leader;	 /* :S */
	bool is_default;	 /* the user did not name it */
	u8 throttles;		 /* of enum throttle_reason */
	bool has_free_samples;	 /* they come at a fixed rate, and cause no throttling */
	enum kept_values keeps;
	bool drifts; /* each CPU gets a slightly different period, so that their samples meet */
	bool needs_data_mappings; /* of memory that holds no code */
	bool saves_count;	  /* the file ends with a READ record of each counter's total */
	bool is_synthesized; /* a source writes its samples, and the user's options add no fields */

	/* With a redacted snapshot, this zeroes what else a payload need not keep. May be NULL. */
	void (*redact_payload)(u8 *payload, size_t size);
};

/* Whether it never samples by itself, and only carries other records. */
static inline bool event__is_dummy(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}

/* A group's members follow their leader. */
typedef VECTOR(struct event) event_list;

void event_list__exit(event_list *events);

/* Removes all but the first @count. */
void event_list__truncate(event_list *events, size_t count);

/* Appends an event that never samples, and returns its position. */
u32 event_list__add_dummy(event_list *events, const char *name);

/*
 * The same, for samples that a source writes. They have a payload. Unless @registers is 0, they
 * also have those, an address and a redacted stack.
 */
u32 event_list__add_synthesized(event_list *events, const char *name, u64 registers,
				u32 stack_size);

/* Appends the events of one -e. A syntax error is a usage error, and quotes the place. */
MUST_CHECK struct error *event_list__parse(event_list *events, const struct event_sources *sources,
					   const char *text);

/* Reads "fp[,FRAMES]", "dwarf[,SIZE]" or "lbr", as --call-graph takes them. */
MUST_CHECK struct error *stack_choice__parse(struct stack_choice *choice, const char *text);
