// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/support/mapped_library.h"

#include <sys/mman.h>
#include <unistd.h>

#include "symbol/binary.h"
#include "tests/unit/support/unit.h"

static int run(const char *command)
{
	return system(command); /* NOLINT(cert-env33-c): the commands are the tests' own */
}

static void map_code(struct mapped_library *library)
{
	struct mmap_record mmap = {
		.pid = 1, .tid = 1, .protection = PROT_EXEC, .path = library->path
	};
	struct binary binary;

	assert_succeeds(binary__load(&binary, "", library->path, &mmap.build_id));
	vector__for_each(segment, &binary.segments) {
		if (segment->is_code) {
			mmap.start = LOAD_BIAS + (segment->address & ~4095ULL);
			mmap.page_offset = segment->offset & ~4095ULL;
			mmap.length = segment->size + segment->address % 4096;
		}
	}
	binary__exit(&binary);
	machine__mmap(library->machine, 1, PERF_RECORD_MISC_USER, &mmap);
	machine__see_thread(library->machine, 2, 1, 1);
	machine__seal(library->machine);
	library->space = machine__task_at(library->machine, 1, 2)->space;
	library->code = address_space__search(library->space, mmap.start, 2).mapping;
}

void mapped_library__build(struct mapped_library *library, const char *compile, const char *level)
{
	*library = (struct mapped_library){ .path = "/tmp/library-XXXXXX", .notes = NOTES_INIT };
	close(mkstemp(library->path));

	AUTO_FREE char *command = xasprintf("%s %s -o %s", compile, level, library->path);

	assert_int_equal(run(command), 0);
	library->machine =
		machine__new(&library->env, &(struct symbol_options){ 0 }, &library->notes);
	map_code(library);
}

void mapped_library__exit(struct mapped_library *library)
{
	machine__delete(library->machine);
	notes__exit(&library->notes);
	unlink(library->path);
}

u64 mapped_library__address(struct mapped_library *library, const char *symbol)
{
	u64 address = 0;

	assert_true(dso__address_of(library->code->dso, symbol, &address));
	return address;
}

void mapped_library__need(const char *tool)
{
	char *probe = xasprintf("{ command -v %s; } >/dev/null", tool);
	int status = run(probe);

	free(probe);
	if (status)
		skip_because("%s is not installed", tool);
}
