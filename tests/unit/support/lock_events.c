// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/support/lock_events.h"

#include <stdio.h>

/* One payload serves every event, since each format names only the fields that it has. */
struct payload {
	u64 common;
	u64 address;
	s32 value;
	u32 name_location;
	char name[32];
};

void recording__lockdep_events(struct recording *recording)
{
	static const char *const names[] = { "lock:lock_acquire", "lock:lock_contended",
					     "lock:lock_acquired", "lock:lock_release" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		recording__event(recording, .name = names[i],
				 .fields = FIELD("void * lockdep_addr", 8, 8, 0)
					 FIELD("unsigned int flags", 16, 4, 0)
						 FIELD("__data_loc char[] name", 20, 4, 0));
}

void recording__contention_events(struct recording *recording)
{
	recording__event(recording, .name = "lock:contention_begin",
			 .fields = FIELD("void * lock_addr", 8, 8, 0)
				 FIELD("unsigned int flags", 16, 4, 0));
	recording__event(recording, .name = "lock:contention_end",
			 .fields = FIELD("void * lock_addr", 8, 8, 0) FIELD("int ret", 16, 4, 1));
	recording__event(recording, .name = "lock:contended_release",
			 .fields = FIELD("void * lock_addr", 8, 8, 0));
}

void recording__add_lock_event(struct recording *recording, const struct built_lock_event *event)
{
	struct payload payload = {
		.address = event->address,
		.value = event->value,
		.name_location = sizeof(payload.name) << 16 | offsetof(struct payload, name),
	};

	snprintf(payload.name, sizeof(payload.name), "%s", event->name ?: "lock");
	recording__sample(recording, .event = event->event, .cpumode = PERF_RECORD_MISC_KERNEL,
			  .pid = event->tid, .cpu = event->cpu, .time = event->time,
			  .raw = BYTES_OF(payload));
}
