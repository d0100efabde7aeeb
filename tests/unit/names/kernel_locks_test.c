// SPDX-License-Identifier: GPL-2.0-only
#include "names/kernel_locks.h"

#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "names/lock_takers/takers.h"
#include "tests/unit/support/mapped_library.h"
#include "tests/unit/support/unit.h"

#define TEXT 0xffffffff81000000ULL
#define HEAP 0xffff888000001000ULL

/* The functions of the synthetic kallsyms, in the order of their addresses. */
#define FUNCTIONS                                                                               \
	"_text perf_trace_contention_begin pipe_write.isra.0 pipe_read vfs_write mystery "      \
	"try_to_wake_up futex_wake vma_prepare dup_mmap mmap_read_lock_killable __x64_sys_brk " \
	"release_task __wake_up_common_lock __wake_up lockref_get dput __insert_inode_hash "    \
	"__remove_mapping __sched_text_start __schedule __mutex_lock.constprop.0 "              \
	"rwsem_down_write_slowpath down_write down_write_killable __sched_text_end "            \
	"__lock_text_start _raw_spin_lock _raw_spin_lock_irq queued_spin_lock_slowpath "        \
	"queued_write_lock_slowpath __lock_text_end "

struct fake_image {
	char path[32];
	struct env env;
	struct notes notes;
	struct machine *machine;
	struct namer namer;
	struct stack_table stacks;
	struct stack_index known;
	u32 dso_id;
};

static void make_file(struct fake_image *image)
{
	*image = (struct fake_image){ .path = "/tmp/kernel-XXXXXX", .notes = NOTES_INIT };
	close(mkstemp(image->path));
}

static void map_kernel(struct fake_image *image, const struct symbol_options *options)
{
	image->machine = machine__new(&image->env, options, &image->notes);
	machine__mmap(image->machine, 1, PERF_RECORD_MISC_KERNEL,
		      &(struct mmap_record){ .pid = UINT32_MAX,
					     .start = TEXT,
					     .length = 1 << 24,
					     .page_offset = TEXT,
					     .path = "[kernel.kallsyms]_text" });
	machine__seal(image->machine);
	image->dso_id = address_space__search(machine__kernel_space(image->machine), TEXT, 2)
				.mapping->dso_id;
	namer__init(&image->namer, image->machine);
	stack_table__init(&image->stacks);
}

static void load_kallsyms(struct fake_image *image, const char *functions)
{
	make_file(image);

	FILE *file = fopen(image->path, "w");
	unsigned long long address = TEXT;

	str__for_each_piece(function, functions, " ") {
		fprintf(file, "%llx T %s\n", address, function);
		address += 0x100;
	}
	fprintf(file, "%llx D tasklist_lock\n", address);
	fclose(file);
	map_kernel(image, &(struct symbol_options){ .kallsyms = image->path });
}

static void fake_image__exit(struct fake_image *image)
{
	stack_index__exit(&image->known);
	stack_table__exit(&image->stacks);
	namer__exit(&image->namer);
	machine__delete(image->machine);
	notes__exit(&image->notes);
	unlink(image->path);
}

#define KALLSYMS(name, functions)                       \
	GUARD(fake_image__exit) struct fake_image name; \
	load_kallsyms(&(name), functions)

static u64 address_of(struct fake_image *image, const char *symbol)
{
	u64 address = 0;

	assert_true(dso__address_of(machine__kernel(image->machine), symbol, &address));
	return address;
}

/*
 * @functions are innermost first. Each frame is @offset into its function. Those after "|" are the
 * user's.
 */
static const struct stack *stack_of(struct fake_image *image, const char *functions, u64 offset)
{
	struct location frames[16];
	struct walked_stack walked = { .frames = frames };
	bool is_in_kernel = true;

	str__for_each_piece(function, functions, " ") {
		if (!strcmp(function, "|")) {
			is_in_kernel = false;
			continue;
		}
		frames[walked.depth++] =
			(struct location){ address_of(image, function) + offset, image->dso_id };
		walked.kernel_depth += is_in_kernel;
	}
	return stack_table__add(&image->stacks, &walked, &image->known);
}

static const char *name_of(struct fake_image *image, const char *family, const char *functions)
{
	return namer__kernel_lock(&image->namer, HEAP, family, stack_of(image, functions, 8)) ?: "";
}

TEST(the_caller_is_the_first_frame_outside_the_locking_code)
{
	KALLSYMS(image, FUNCTIONS "_raw_spin_lock_irqsave");
	const struct stack *stack = stack_of(&image,
					     "perf_trace_contention_begin __mutex_lock.constprop.0 "
					     "pipe_read vfs_write | mystery",
					     8);

	assert_int_equal(namer__kernel_lock_caller(&image.namer, stack, 0), 2);
	assert_int_equal(namer__kernel_lock_caller(&image.namer, stack, 3), 3);
	assert_int_equal(namer__kernel_lock_caller(&image.namer, stack, 4), stack->kernel_depth);
}

TEST(a_lock_is_named_by_the_function_that_takes_it)
{
	static const char *const cases[][3] = {
		{ "mutex", "perf_trace_contention_begin __mutex_lock.constprop.0 pipe_write.isra.0",
		  "&pipe->mutex" },
		{ NULL, "perf_trace_contention_begin __mutex_lock.constprop.0 pipe_read",
		  "&pipe->mutex" },
		{ "rwsem", "rwsem_down_write_slowpath down_write __x64_sys_brk", "&mm->mmap_lock" },
		{ "rwsem", "mmap_read_lock_killable mystery", "&mm->mmap_lock" },
		{ "spinlock", "queued_spin_lock_slowpath _raw_spin_lock futex_wake", "&hb->lock" },

		/* The scheduler and the sleeping locks take spinlocks of their own. */
		{ "spinlock", "_raw_spin_lock __schedule futex_wake", "&rq->__lock" },
		{ "spinlock", "_raw_spin_lock __mutex_lock.constprop.0 pipe_read",
		  "&lock->wait_lock" },
		{ "spinlock", "queued_spin_lock_slowpath queued_write_lock_slowpath release_task",
		  "tasklist_lock" },

		/* A nearer frame decides. */
		{ "spinlock", "_raw_spin_lock_irqsave try_to_wake_up", "&p->pi_lock" },
		{ "spinlock", "queued_spin_lock_slowpath try_to_wake_up", "&rq->__lock" },
		{ "spinlock", "_raw_spin_lock_irq __remove_mapping", "&mapping->i_pages.xa_lock" },
		{ "spinlock", "_raw_spin_lock __remove_mapping", "&inode->i_lock" },
		{ "rwsem", "down_write_killable dup_mmap", "&mm->mmap_lock" },

		/* A farther frame tells a container's owner. */
		{ "spinlock", "_raw_spin_lock lockref_get dput", "&dentry->d_lock" },
		{ "spinlock", "__wake_up_common_lock __wake_up pipe_read",
		  "&pipe->rd_wait or wr_wait" },
		{ "spinlock", "__wake_up_common_lock mystery pipe_read", "&wq_head->lock" },

		/* Nothing tells. */
		{ "rwsem", "down_write vma_prepare __x64_sys_brk", "" },
		{ "rwsem", "down_write dup_mmap", "" },
		{ "spinlock", "queued_spin_lock_slowpath __remove_mapping", "" },
		{ "mutex", "__mutex_lock.constprop.0 mystery pipe_read", "" },
		{ "mutex", "__mutex_lock.constprop.0 | pipe_read", "" },
		{ "rwsem", "down_write pipe_read", "" },
		{ "rwlock-rt", "release_task", "" },
		{ NULL, "pipe_read", "" },
	};
	KALLSYMS(image, FUNCTIONS "_raw_spin_lock_irqsave");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(name_of(&image, cases[i][0], cases[i][1]), cases[i][2]);
	assert_null(namer__kernel_lock(&image.namer, HEAP, "mutex", NULL));
}

TEST(a_missing_irqsave_frame_tells_nothing_where_that_function_is_inlined)
{
	KALLSYMS(image, FUNCTIONS "last");

	assert_string_equal(name_of(&image, "spinlock", "queued_spin_lock_slowpath try_to_wake_up"),
			    "");
}

TEST(the_address_tells_a_static_lock_from_one_on_the_heap)
{
	KALLSYMS(image, FUNCTIONS "last");
	const struct stack *stack = stack_of(&image, "_raw_spin_lock __insert_inode_hash", 8);

	assert_string_equal(namer__kernel_lock(&image.namer, TEXT + (30 << 20), "spinlock", stack),
			    "inode_hash_lock");
	assert_string_equal(namer__kernel_lock(&image.namer, HEAP, "spinlock", stack),
			    "&inode->i_lock");
}

TEST(a_static_lock_is_named_by_its_symbol)
{
	KALLSYMS(image, FUNCTIONS "last");
	const char *name = namer__kernel_lock(&image.namer, address_of(&image, "tasklist_lock") + 4,
					      "spinlock", stack_of(&image, "futex_wake", 8));

	assert_ptr_equal(name, interner__string(&image.namer.texts, "tasklist_lock"));
}

/* Tries each address in @function as a return address, and returns the last name that any gets. */
static const char *name_call(struct fake_image *image, const char *family, const char *function)
{
	const struct symbol *symbol =
		dso__function_at(machine__kernel(image->machine), address_of(image, function));
	const char *name = "";

	for (u64 offset = 1; offset < symbol->end - symbol->start; offset++)
		name = namer__kernel_lock(&image->namer, HEAP, family,
					  stack_of(image, function, offset))
			       ?: name;
	return name;
}

TEST(dwarf_gives_the_member_of_a_variable_or_of_an_argument)
{
	mapped_library__need("gcc");

	GUARD(fake_image__exit) struct fake_image image;

	make_file(&image);

	AUTO_FREE char *command =
		xasprintf("gcc -O2 -g -nostdlib -static-pie "
			  "'-Wl,-e,drain,--defsym=_text=ADDR(.text),-Ttext=%#llx' "
			  "tests/workloads/lock-names/kernel.c -o %s",
			  TEXT, image.path);

	/* NOLINTNEXTLINE(cert-env33-c): the command is the test's own */
	assert_int_equal(system(command), 0);
	map_kernel(&image, &(struct symbol_options){ .vmlinux = image.path });
	assert_string_equal(
		namer__kernel_lock(&image.namer, address_of(&image, "registry") + 8, "mutex", NULL),
		"registry.mutex");
	assert_string_equal(name_call(&image, "mutex", "drain"), "&pipe->mutex");
	assert_string_equal(name_call(&image, "spinlock", "drain"), "");
	assert_string_equal(name_call(&image, "spinlock", "count_widget"), "&widget->queue.lock");
	assert_string_equal(name_call(&image, "spinlock", "futex_wake"), "&hb->lock");
}

/* A row for any spinlock would hide the other, which says that the function takes two. */
TEST(no_function_takes_both_one_spinlock_and_two)
{
	GUARD(taker_index__exit) struct taker_index index;

	taker_index__init(&index);
	map__for_each(entry, &index.locks) {
		const char *function = index.functions.by_id.items[entry->key.function]->bytes;

		assert_true(*function);
		if (entry->key.taking >= TAKES_SPINLOCK_IRQSAVE &&
		    entry->key.taking <= TAKES_HEAP_SPINLOCK)
			assert_null(taker_index__lock(&index, function, TAKES_SPINLOCK));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_caller_is_the_first_frame_outside_the_locking_code),
		cmocka_unit_test(a_lock_is_named_by_the_function_that_takes_it),
		cmocka_unit_test(
			a_missing_irqsave_frame_tells_nothing_where_that_function_is_inlined),
		cmocka_unit_test(the_address_tells_a_static_lock_from_one_on_the_heap),
		cmocka_unit_test(a_static_lock_is_named_by_its_symbol),
		cmocka_unit_test(dwarf_gives_the_member_of_a_variable_or_of_an_argument),
		cmocka_unit_test(no_function_takes_both_one_spinlock_and_two),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
