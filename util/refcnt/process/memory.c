// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/process/memory.h"

#include <link.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/str.h"

enum {
	LARGEST_BLOCK = 64 << 20,
	MALLOC_ALIGNMENT = 2 * sizeof(size_t),
	FARTHEST_BASE = 256, /* from the start of the struct that has it */

	/* The flags in the word before a block, which also has its size. */
	PREVIOUS_IS_IN_USE = 1,
	IS_MAPPED = 2,
	MALLOC_FLAGS = 7,
};

bool memory__read(struct memory_range range, void *into)
{
	struct iovec to = { into, range.size };
	struct iovec from = { (void *)range.start,
			      range.size }; /* NOLINT(performance-no-int-to-ptr) */

	return process_vm_readv(gettid(), &to, 1, &from, 1, 0) == (ssize_t)range.size;
}

static size_t header_of(uintptr_t block)
{
	size_t header;

	return memory__read((struct memory_range){ block - sizeof(header), sizeof(header) },
			    &header)
		       ? header
		       : 0;
}

static bool is_size(size_t header)
{
	size_t size = header & ~(size_t)MALLOC_FLAGS;

	return size >= 2 * MALLOC_ALIGNMENT && size % MALLOC_ALIGNMENT == 0;
}

/* Unless it has a mapping to itself, the next block must agree that this one is in use. */
static size_t usable_size(uintptr_t block, size_t header)
{
	size_t size = header & ~(size_t)MALLOC_FLAGS;

	if (!is_size(header) || size > LARGEST_BLOCK)
		return 0;
	if (header & IS_MAPPED)
		return size % (size_t)getpagesize() ? 0 : size - MALLOC_ALIGNMENT;

	size_t next = header_of(block + size);

	return is_size(next) && next & PREVIOUS_IS_IN_USE && next <= UINT32_MAX
		       ? size - sizeof(size_t)
		       : 0;
}

size_t memory__block_size(uintptr_t address)
{
	return address % MALLOC_ALIGNMENT ? 0 : usable_size(address, header_of(address));
}

struct memory_range memory__allocation_of(struct memory_range object, uintptr_t lowest)
{
	for (uintptr_t start = object.start - object.start % MALLOC_ALIGNMENT;
	     start >= lowest && object.start - start <= FARTHEST_BASE; start -= MALLOC_ALIGNMENT) {
		size_t size = memory__block_size(start);

		if (size)
			return start + size >= object.start + object.size
				       ? (struct memory_range){ start, size }
				       : object;
	}
	return object;
}

/*
 * The lists of the allocator and of the sanitizers lead to blocks that are free, and to the ends of
 * those in use.
 */
static int add_module(struct dl_phdr_info *module, size_t size UNUSED, void *context)
{
	static const char *const skipped[] = { "*/libc.so*", "*/ld-*.so*", "*/libunwind*",
					       "*/lib*san.so*" };
	memory_ranges *ranges = context;

	if (STR_MATCHES_ANY(skipped, module->dlpi_name))
		return 0;
	for (size_t i = 0; i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
		uintptr_t start = module->dlpi_addr + segment->p_vaddr;
		size_t skew = start % sizeof(uintptr_t);

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
			vector__push(ranges, (struct memory_range){ start - skew,
								    segment->p_memsz + skew });
	}
	return 0;
}

void memory__add_globals(memory_ranges *ranges)
{
	dl_iterate_phdr(add_module, ranges);
}

bool memory__is_in_global(const void *object, struct memory_range skipped, size_t *budget)
{
	if (!*budget)
		return false;

	AUTO_FREE memory_ranges globals = { 0 };
	AUTO_FREE const void **words = xmalloc(MEMORY_STEP);

	memory__add_globals(&globals);
	vector__for_each(range, &globals) {
		for (size_t done = 0; done < range->size && *budget; done += MEMORY_STEP) {
			struct memory_range step = { range->start + done,
						     MIN(range->size - done, (size_t)MEMORY_STEP) };

			*budget -= MIN(*budget, step.size);
			if (!memory__read(step, words))
				continue;
			for (size_t i = 0; i < step.size / sizeof(*words); i++) {
				if (words[i] == object &&
				    step.start + i * sizeof(*words) - skipped.start >= skipped.size)
					return true;
			}
		}
	}
	return false;
}
