// SPDX-License-Identifier: GPL-2.0-only
/* Synthetic sysfs and tracefs trees, as the state of a cmocka test. */
#pragma once

#include "record/event.h"
#include "tests/unit/support/unit.h"

struct fake_kernel {
	char *root;
	struct event_sources sources;
	event_list events; /* for the test to fill */
};

int fake_kernel__set_up(void **state);
int fake_kernel__tear_down(void **state);

#define KERNEL_TEST(name)                                  \
	static void name##_on(struct fake_kernel *kernel); \
	static void name(void **state)                     \
	{                                                  \
		name##_on(*state);                         \
	}                                                  \
	static void name##_on(struct fake_kernel *kernel)
#define kernel_test(name) \
	cmocka_unit_test_setup_teardown(name, fake_kernel__set_up, fake_kernel__tear_down)

/* Writes one line to a file below the root. */
void fake_kernel__write(struct fake_kernel *kernel, const char *file, const char *line);
void fake_kernel__put(struct fake_kernel *kernel, const char *pmu, const char *file,
		      const char *line);
void fake_kernel__add_tracepoint(struct fake_kernel *kernel, const char *system, const char *name,
				 int id);

/* A core PMU that samples loads and stores. Only those of a hybrid machine have @cpus. */
void fake_kernel__add_intel(struct fake_kernel *kernel, const char *pmu, const char *type,
			    const char *cpus);

/* Checks, then empties, the events: each is "NAME TYPE:CONFIG", and whatever else is not zero. */
void fake_kernel__expect(struct fake_kernel *kernel, const char *expected);
