// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/process/modules.h"

#include <link.h>

struct module_search {
	uintptr_t address;
	struct dl_phdr_info found;
};

static int match_module(struct dl_phdr_info *module, size_t size UNUSED, void *context)
{
	struct module_search *search = context;

	for (size_t i = 0; i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
			search->found = *module;
			return true;
		}
	}
	return false;
}

static struct located_code locate(void *context, u64 address)
{
	struct modules *modules = context;
	struct module_search search = { .address = address, .found.dlpi_name = "[unloaded]" };

	dl_iterate_phdr(match_module, &search);

	struct binary **binary = binary_by_module__at(&modules->binaries, search.found.dlpi_phdr);

	if (!*binary) {
		const char *name = search.found.dlpi_name;
		AUTO_FREE char *path = realpath(*name ? name : "/proc/thread-self/exe", NULL);

		*binary = xmalloc(sizeof(**binary));
		error__free(binary__load(*binary, "",
					 interner__string(&modules->paths, path ?: name),
					 &(struct build_id){ 0 }));
		(*binary)->debug_options.notes = &modules->notes;
	}
	return (struct located_code){ *binary, address - search.found.dlpi_addr, false };
}

struct code_locator modules__locator(struct modules *modules)
{
	return (struct code_locator){ locate, modules };
}

void modules__exit(struct modules *modules)
{
	vector__for_each(note, &modules->notes.list)
		fprintf(stderr, "REFCNT: warning: %s\n", note->text);
	map__for_each(entry, &modules->binaries) {
		binary__exit(entry->value);
		free(entry->value);
	}
	binary_by_module__exit(&modules->binaries);
	interner__exit(&modules->paths);
	notes__exit(&modules->notes);
}
