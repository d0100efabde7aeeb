// SPDX-License-Identifier: GPL-2.0-only
/* What the recorder asks for when the kernel refuses, against a mock of perf_event_open(). */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/open_events.h"
#include "record/sources/memory.h"
#include "tests/unit/support/fake_kernel.h"

enum {
	IBS_TYPE = 11
};

static struct mock_kernel {
	unsigned int version; /* 519 is Linux 5.19 */
	unsigned int most_precise;
} mock;

static int refusal_of(const struct perf_event_attr *attr, pid_t tid)
{
	if (mock.version < 600 && attr->read_format & READ_FORMAT_LOST)
		return EINVAL;
	if (mock.version < 512 && attr->build_id)
		return EINVAL;
	if (mock.version < 602 && attr->type == IBS_TYPE && tid != ALL_THREADS)
		return EINVAL;
	return attr->precise_ip > mock.most_precise ? EOPNOTSUPP : 0;
}

/* libperf is linked statically, so its calls come here. */
long syscall(long number, ...) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	void *words[6];
	va_list values;

	va_start(values, number);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = va_arg(values, void *);
	va_end(values);
	if (number != SYS_perf_event_open)
		return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);

	int errnum = refusal_of(words[0], (pid_t)(intptr_t)words[1]);

	errno = errnum;
	return errnum ? -1 : open("/dev/null", O_RDONLY | O_CLOEXEC);
}

#define COMMAND               \
	.command = (char *[]) \
	{                     \
		"true", NULL  \
	}

KERNEL_TEST(an_old_kernel_costs_no_precision)
{
	for (unsigned int version = 504; version <= 612; version += 12) {
		mock = (struct mock_kernel){ version, .most_precise = 2 };
		assert_succeeds(event_list__parse(&kernel->events, &kernel->sources, "cycles:P"));
		assert_succeeds(
			open_events__probe(&(struct record_settings){ COMMAND }, &kernel->events));

		const struct perf_event_attr *attr = &kernel->events.items[0].attr;

		assert_int_equal(attr->precise_ip, 2);
		assert_int_equal(!!(attr->read_format & READ_FORMAT_LOST), version >= 600);
		assert_int_equal(attr->build_id, version >= 512);
		event_list__truncate(&kernel->events, 0);
	}
}

/*
 * Returns the first event that `c2c record` would opened, with the attributes that were accepted.
 */
static const struct event *choose(struct fake_kernel *kernel, const char *cpuid,
				  struct record_settings settings)
{
	GUARD(notes__exit) struct notes notes = NOTES_INIT;
	const struct memory_request request = { .sources = &kernel->sources,
						.host = &(struct env){ .cpuid = cpuid },
						.settings = &settings };

	event_list__truncate(&kernel->events, 0);
	assert_succeeds(memory_events__choose(&kernel->events, &request, &notes));
	assert_succeeds(open_events__probe(&settings, &kernel->events));
	return kernel->events.items;
}

KERNEL_TEST(memory_events_are_precise_or_give_way_to_the_timer)
{
	const struct record_settings command = { COMMAND };

	fake_kernel__add_intel(kernel, "cpu", "4", NULL);
	mock = (struct mock_kernel){ 515, .most_precise = 2 };
	assert_int_equal(choose(kernel, NULL, command)->attr.precise_ip, 2);
	assert_int_equal(kernel->events.items[1].attr.precise_ip, 2);

	/* As a hybrid machine without PEBS, which still lists the events. */
	mock = (struct mock_kernel){ 612, .most_precise = 0 };
	assert_string_equal(choose(kernel, NULL, command)->name, "cpu-clock");
}

KERNEL_TEST(ibs_is_tried_as_it_will_be_opened)
{
	const char *zen4 = "AuthenticAMD,25,17,1";

	fake_kernel__put(kernel, "ibs_op", "type", "11");
	mock = (struct mock_kernel){ .version = 601 };
	assert_string_equal(
		choose(kernel, zen4, (struct record_settings){ COMMAND, .all_cpus = true })->name,
		"ibs_op//");
	assert_string_equal(choose(kernel, zen4, (struct record_settings){ COMMAND })->name,
			    "cpu-clock");
	mock.version = 602;
	assert_string_equal(choose(kernel, zen4, (struct record_settings){ COMMAND })->name,
			    "ibs_op//");
}

KERNEL_TEST(zen3_gets_the_timer)
{
	static const struct {
		const char *cpuid, *event;
	} cases[] = {
		{ "AuthenticAMD,25,1,1", "cpu-clock" },	 { "AuthenticAMD,25,15,0", "cpu-clock" },
		{ "AuthenticAMD,25,16,0", "ibs_op//" },	 { "AuthenticAMD,25,33,2", "cpu-clock" },
		{ "AuthenticAMD,25,95,0", "cpu-clock" }, { "AuthenticAMD,25,97,2", "ibs_op//" },
		{ "AuthenticAMD,26,1,0", "ibs_op//" },
	};

	fake_kernel__put(kernel, "ibs_op", "type", "11");
	mock = (struct mock_kernel){ .version = 612 };
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(
			choose(kernel, cases[i].cpuid, (struct record_settings){ COMMAND })->name,
			cases[i].event);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		kernel_test(an_old_kernel_costs_no_precision),
		kernel_test(memory_events_are_precise_or_give_way_to_the_timer),
		kernel_test(ibs_is_tried_as_it_will_be_opened),
		kernel_test(zen3_gets_the_timer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
