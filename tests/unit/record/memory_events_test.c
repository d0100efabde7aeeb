// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/memory.h"

#include "session/session.h"
#include "tests/unit/support/fake_kernel.h"

#define add(...)                                              \
	memory_events__add(&kernel->events, &kernel->sources, \
			   &(struct memory_options){ __VA_ARGS__ })

KERNEL_TEST(other_machines_have_none)
{
	fake_kernel__put(kernel, "cpu", "type", "4");
	assert_succeeds(add(0));
	fake_kernel__expect(kernel, "");
}

KERNEL_TEST(intel_samples_loads_and_stores)
{
	fake_kernel__add_intel(kernel, "cpu", "4", NULL);
	assert_succeeds(add(.only_kernel = true));
	fake_kernel__expect(kernel, "cpu/mem-loads,ldlat=30/Pk 4:1cd config1=30 precise=3 -user; "
				    "cpu/mem-stores/Pk 4:82d0 precise=3 -user");
	assert_outcome(add(.latency = 65536),
		       "event 'cpu/mem-loads,ldlat=65536/P': 'ldlat' is at most 65535");
}

KERNEL_TEST(only_the_cores_that_need_a_leader_get_one)
{
	fake_kernel__add_intel(kernel, "cpu_atom", "8", "4-7");
	fake_kernel__add_intel(kernel, "cpu_core", "4", "0-3");
	fake_kernel__put(kernel, "cpu_core", "events/mem-loads-aux", "event=0x03,umask=0x82");
	assert_succeeds(add(.latency = 50));
	assert_true(kernel->events.items[3].attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT);
	fake_kernel__expect(
		kernel, "cpu_atom/mem-loads,ldlat=50/P 8:1cd config1=50 precise=3 @4-7; "
			"cpu_atom/mem-stores/P 8:82d0 precise=3 @4-7; "
			"cpu_core/mem-loads-aux/ 4:8203 precise=3 @0-3; "
			"cpu_core/mem-loads,ldlat=50/ 4:1cd config1=50 precise=3 behind=1 @0-3; "
			"cpu_core/mem-stores/P 4:82d0 precise=3 @0-3");
}

KERNEL_TEST(ibs_filters_only_where_it_can)
{
	fake_kernel__put(kernel, "ibs_op", "type", "11");
	assert_outcome(add(.latency = 128),
		       "this machine's IBS can't filter loads by latency; drop -l");
	assert_outcome(add(.only_user = true),
		       "this kernel's IBS can't filter by privilege; drop -u");
	fake_kernel__put(kernel, "ibs_op", "format/ldlat", "config1:0-11");
	fake_kernel__put(kernel, "ibs_op", "format/swfilt", "config2:0");
	assert_outcome(add(.latency = 30),
		       "IBS takes a latency that is a multiple of 128, up to 2048");
	assert_succeeds(add(.latency = 256, .only_user = true));
	fake_kernel__expect(kernel,
			    "ibs_op/ldlat=256,swfilt=1/u 11:0 config1=256 config2=1 -kernel");
}

/* Either field carries the latency. */
static u64 memory_fields(const struct perf_event_attr *attr)
{
	return (attr->sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_CPU)) |
	       (attr->sample_type & PERF_SAMPLE_WEIGHT_TYPE ? PERF_SAMPLE_WEIGHT : 0);
}

static void assert_as_recorded(const struct perf_event_attr *ours, const char *name)
{
	const char *folder = getenv("PERFLINE_PUBLIC");

	if (!folder || !*folder)
		skip_because("PERFLINE_PUBLIC names no folder of public recordings");

	AUTO_FREE char *file = xasprintf("%s/%s", folder, name);
	struct session_options options = { .input = file, .force = true };
	GUARD(notes__exit) struct notes notes = NOTES_INIT;
	AUTO_SESSION *session = NULL;

	assert_succeeds(session__open(&options, &notes, &session));

	const struct perf_event_attr *theirs = &session->data->evlist.evsels.items[0]->attr;

	assert_int_equal(ours->type, theirs->type);
	assert_int_equal(ours->config, theirs->config);
	assert_int_equal(ours->config1, theirs->config1);
	assert_int_equal(ours->exclude_guest, theirs->exclude_guest);
	assert_int_equal(ours->exclude_hv, theirs->exclude_hv);
	assert_int_equal(!ours->precise_ip, !theirs->precise_ip);
	assert_int_equal(memory_fields(ours), memory_fields(theirs));
}

KERNEL_TEST(intel_agrees_with_a_real_recording)
{
	fake_kernel__add_intel(kernel, "cpu", "4", NULL);
	assert_succeeds(add(.latency = 64));
	assert_as_recorded(&kernel->events.items[0].attr, "mem-intel-weight-struct-5.17.data");
}

KERNEL_TEST(ibs_agrees_with_a_real_recording)
{
	fake_kernel__put(kernel, "ibs_op", "type", "11");
	assert_succeeds(add(0));
	assert_as_recorded(&kernel->events.items[0].attr, "mem-amd-ibs-c2c-seqlock-6.8.data");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		kernel_test(other_machines_have_none),
		kernel_test(intel_samples_loads_and_stores),
		kernel_test(only_the_cores_that_need_a_leader_get_one),
		kernel_test(ibs_filters_only_where_it_can),
		kernel_test(intel_agrees_with_a_real_recording),
		kernel_test(ibs_agrees_with_a_real_recording),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
