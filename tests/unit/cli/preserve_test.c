// SPDX-License-Identifier: GPL-2.0-only
#include "cli/preserve.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "session/machine.h"
#include "symbol/elf/build_cache.h"
#include "symbol/elf/file.h"
#include "symbol/running_kernel.h"
#include "tests/unit/support/opened.h"

#define HIGH 0x7f0000000000ULL

/* Each test runs in a new $HOME, where "program" leads to this program. */
struct home {
	char path[32];
	struct elf_file self;
	struct recording *recording;
	struct env env;
	struct notes notes;
};

static int home__enter(void **state)
{
	struct home *home = *state = xmalloc(sizeof(*home));

	*home = (struct home){ .path = "/tmp/perfline-home-XXXXXX",
			       .notes = NOTES_INIT,
			       .recording = recording__new() };
	assert_succeeds(elf_file__open(&home->self, "/proc/self/exe", &(struct build_id){ 0 }));
	return !mkdtemp(home->path) || chdir(home->path) || setenv("HOME", home->path, 1) ||
	       unsetenv("PERF_BUILDID_DIR") || symlink("/proc/self/exe", "program");
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *walk UNUSED)
{
	return remove(path);
}

static int home__leave(void **state)
{
	AUTO_FREE struct home *home = *state;

	elf_file__close(&home->self);
	recording__delete(&home->recording);
	env__exit(&home->env);
	notes__exit(&home->notes);
	return nftw(home->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* The program is dso 1, at HIGH; the vDSO follows it. */
static void record(struct home *home, u64 fields, u64 ip, u64 caller, bool caches)
{
	recording__event(home->recording, .attr.sample_type = USUAL_FIELDS | fields,
			 .attr.sample_stack_user = 8);
	recording__mmap(home->recording, .pid = INT32_MAX, .start = HIGH, .length = 0x1000,
			.path = "program",
			.build_id = { home->self.build_id.bytes, home->self.build_id.size });
	recording__mmap(home->recording, .pid = INT32_MAX, .start = HIGH + 0x1000, .length = 0x1000,
			.path = "[vdso]");
	recording__sample(home->recording, .pid = INT32_MAX, .time = 1, .ip = ip,
			  .callchain = WORDS(PERF_CONTEXT_USER, caller));
	assert_succeeds(recording__preserve(recording__write(home->recording),
					    caches ? &(struct cache_tally){ 0 } : NULL, &home->env,
					    &home->notes));
}

static bool is_cached(struct build_id id, const char *item)
{
	AUTO_FREE char *path = build_cache__find(&id, item);
	struct stat status;

	return path && !stat(path, &status) && (status.st_mode & 0777) == 0600 &&
	       status.st_nlink == 1;
}

static bool has_symbol(struct home *home, struct symbol_options options,
		       struct dso_identity identity, const char *name)
{
	struct symbol_source *source = symbol_source__new(&options, NULL, &home->notes);
	struct dso *dso = dso__new(&identity, source);
	u64 address;
	bool has = dso__address_of(dso, name, &address);

	dso__put(dso);
	symbol_source__delete(source);
	return has;
}

static void a_caller_outlasts_its_file(void **state)
{
	struct home *home = *state;
	struct dso_identity program = { DSO_FILE, "program", .build_id = home->self.build_id };

	record(home, PERF_SAMPLE_CALLCHAIN, 1, HIGH, true);
	assert_int_equal(home->env.build_ids.count, 1);
	assert_true(is_cached(program.build_id, "elf"));
	assert_false(is_cached(running_kernel__build_id(), "kallsyms"));
	unlink("program");
	assert_true(has_symbol(home, (struct symbol_options){ 0 }, program, "main"));
	assert_false(has_symbol(home, (struct symbol_options){ .symfs = "./" }, program, "main"));
}

static void a_snapshot_needs_all_the_code(void **state)
{
	struct home *home = *state;

	record(home, PERF_SAMPLE_STACK_USER, 1, 0, true);
	assert_int_equal(home->env.build_ids.count, 2);

	struct dso_identity vdso = { DSO_VDSO, "[vdso]",
				     .build_id = home->env.build_ids.items[1].id };

	assert_true(has_symbol(home, (struct symbol_options){ 0 }, vdso, "__vdso_clock_gettime") ||
		    has_symbol(home, (struct symbol_options){ 0 }, vdso, "clock_gettime") ||
		    has_symbol(home, (struct symbol_options){ 0 }, vdso, "__kernel_clock_gettime"));
}

static void ids_are_listed_without_a_cache(void **state)
{
	struct home *home = *state;

	record(home, 0, HIGH, 0, false);
	assert_int_equal(home->env.build_ids.count, 1);
	assert_int_equal(access(".debug", F_OK), -1);
}

static void a_link_among_the_entries_is_not_followed(void **state)
{
	struct home *home = *state;

	assert_false(mkdir(".debug", 0700) || mkdir("other", 0700) ||
		     symlink("../other", ".debug/program"));
	record(home, 0, HIGH, 0, true);
	assert_int_equal(home->notes.list.count, 1);
	assert_int_equal(rmdir("other"), 0);
}

static void a_wrong_copy_or_path_is_refused(void **state)
{
	struct home *home = *state;
	struct build_id other = build_id__from("other id", 8);

	error__free(
		build_cache__store("/a", &other, "elf", home->self.fd, &(struct cache_tally){ 0 }));
	error__free(build_cache__store("/../a", &home->self.build_id, "elf", home->self.fd,
				       &(struct cache_tally){ 0 }));
	assert_false(is_cached(other, "elf") || is_cached(home->self.build_id, "elf"));
}

static void another_kernel_is_moved_into_place(void **state)
{
	static const char text[] =
		"1000 T _text\n1100 T schedule\n1200 T _etext\n90000 t probe\t[absent]\n";
	struct home *home = *state;
	struct build_id id = build_id__from("other id", 8);
	AUTO_CLOSE int fd = memfd_create("kallsyms", 0);

	assert_true(file__write_all(fd, text, strlen(text)));
	assert_succeeds(build_cache__store("[kernel.kallsyms]", &id, "kallsyms", fd,
					   &(struct cache_tally){ 0 }));
	recording__event(home->recording, .name = "cpu-clock");
	recording__mmap(home->recording, .cpumode = PERF_RECORD_MISC_KERNEL, .start = 0x5000,
			.length = 0x1000, .page_offset = 0x5000, .path = "[kernel.kallsyms]_text",
			.build_id = { id.bytes, id.size });
	recording__mmap(home->recording, .cpumode = PERF_RECORD_MISC_KERNEL, .start = 0x200000,
			.length = 0x1000, .path = "[absent]");

	OPEN_SESSION(session, home->recording, 1);
	struct dso *kernel = machine__kernel(session->machine),
		   *module = machine__dso(session->machine, 2);

	assert_string_equal(dso__function_at(kernel, dso__address(kernel, 0x5110))->raw_name,
			    "schedule");
	assert_string_equal(dso__function_at(module, dso__address(module, 0x200010))->raw_name,
			    "probe");
}

static void tracepoints_need_the_kernel(void **state)
{
	struct home *home = *state;
	struct build_id id = running_kernel__build_id();

	recording__event(home->recording, .name = "a:b", .fields = FIELD("int x", 8, 4, 1));
	record(home, 0, 1, 0, true);
	assert_int_equal(is_cached(id, "kallsyms"),
			 id.size && kernel_anchor__read(RUNNING_KALLSYMS).address);
}

#define AT_HOME(test) cmocka_unit_test_setup_teardown(test, home__enter, home__leave)

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_HOME(a_caller_outlasts_its_file),
		AT_HOME(a_snapshot_needs_all_the_code),
		AT_HOME(ids_are_listed_without_a_cache),
		AT_HOME(a_link_among_the_entries_is_not_followed),
		AT_HOME(a_wrong_copy_or_path_is_refused),
		AT_HOME(another_kernel_is_moved_into_place),
		AT_HOME(tracepoints_need_the_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
