// SPDX-License-Identifier: GPL-2.0-only
#include "record/synthesize.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "record/procfs.h"
#include "session/resolver.h"
#include "symbol/elf/file.h"
#include "symbol/running_kernel.h"
#include "tests/unit/support/opened.h"

static const struct perf_event_attr attr = { .sample_type = USUAL_FIELDS, .sample_id_all = 1 };

#define AUTO_SYNTHESIZER GUARD(synthesizer__exit) struct synthesizer

static struct recording *recording_of(const struct synthesizer *synthesizer)
{
	struct recording *recording = recording__new();

	recording__event(recording, .name = "cpu-clock");
	recording__bytes(recording, synthesizer->records.bytes, synthesizer->records.length);
	return recording;
}

static const struct mapping *mapping_at(struct session *session, const void *address)
{
	const struct task *task = machine__task_at(session->machine, (u32)getpid(), 1);

	return address_space__search(task->space, (uintptr_t)address, 1).mapping;
}

TEST(describes_a_process_with_an_awkward_name)
{
	AUTO_SYNTHESIZER synthesizer = { .attr = &attr };
	AUTO_ELF_FILE self = { 0 };

	prctl(PR_SET_NAME, "a) (b\nTgid: 1\n");
	synthesizer__process(&synthesizer, getpid());

	AUTO_RECORDING *recording = recording_of(&synthesizer);
	OPEN_SESSION(session, recording, 1);

	assert_string_equal(machine__task_at(session->machine, (u32)getpid(), 1)->comm,
			    "a) (b\nTgid: 1\n");
	assert_succeeds(elf_file__open(&self, "/proc/self/exe",
				       &mapping_at(session, mapping_at)->dso->identity.build_id));
	assert_int_equal(mapping_at(session, mapping_at)->dso->identity.build_id.size,
			 self.build_id.size);
	assert_null(mapping_at(session, &synthesizer));
}

TEST(describes_data_in_a_deleted_file_with_a_newline)
{
	AUTO_SYNTHESIZER synthesizer = { .attr = &attr, .with_data_mappings = true };
	AUTO_CLOSE int fd = memfd_create("a b\nc", 0);
	void *data = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);

	synthesizer__process(&synthesizer, getpid());

	AUTO_RECORDING *recording = recording_of(&synthesizer);
	OPEN_SESSION(session, recording, 1);

	assert_string_equal(mapping_at(session, data)->dso->identity.path,
			    "/memfd:a b\nc (deleted)");
	assert_true(mapping_at(session, data)->is_shared);
	munmap(data, 1);
}

TEST(a_process_that_has_gone_adds_nothing)
{
	AUTO_SYNTHESIZER synthesizer = { .attr = &attr };
	pid_list threads = { 0 };

	synthesizer__process(&synthesizer, INT32_MAX);
	procfs__add_threads(&threads, INT32_MAX);
	assert_int_equal(synthesizer.records.length + threads.count, 0);
}

TEST(the_kernel_resolves_and_losses_are_counted)
{
	AUTO_SYNTHESIZER synthesizer = { .attr = &attr };
	struct kernel_anchor anchor = kernel_anchor__read(RUNNING_KALLSYMS);

	synthesizer__kernel(&synthesizer);
	synthesizer__lost_samples(&synthesizer, (struct made_stamp){ .id = EVENT_ID(0) }, 42);

	AUTO_RECORDING *recording = recording_of(&synthesizer);
	OPEN_SESSION(session, recording, 1);
	struct dso *kernel = machine__kernel(session->machine);

	assert_int_equal(session->totals.by_event[0].lost_samples, 42);
	assert_int_equal(kernel->identity.load_address, anchor.address);
	if (anchor.address)
		assert_non_null(dso__function_at(kernel, dso__address(kernel, anchor.address)));
}

TEST(modules_are_sorted_and_kept_apart)
{
	static const char text[] = "b 4096 0 - Live 0x3000 (OE)\nhidden 1 0 - Live 0x0000\n"
				   "a 65536 1 b, Live 0x1000\n";
	AUTO_CLOSE int fd = memfd_create("modules", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO_FREE module_list modules = { 0 };

	assert_true(file__write_all(fd, text, strlen(text)));
	module_list__read(&modules, path);
	assert_int_equal(modules.count, 2);
	assert_string_equal(modules.items[0].name, "[a]");
	assert_int_equal(modules.items[0].end, 0x3000);
	assert_int_equal(modules.items[1].end, 0x4000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(describes_a_process_with_an_awkward_name),
		cmocka_unit_test(describes_data_in_a_deleted_file_with_a_newline),
		cmocka_unit_test(a_process_that_has_gone_adds_nothing),
		cmocka_unit_test(the_kernel_resolves_and_losses_are_counted),
		cmocka_unit_test(modules_are_sorted_and_kept_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
