// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/running_kernel.h"

#include <assert.h>
#include <elf.h>
#include <stdio.h>

#include "base/cursor.h"
#include "base/file.h"

static struct build_id id_in_notes(const char *path)
{
	AUTO_STRBUF bytes = { 0 };

	error__free(file__read_all(path, &bytes));
	for (struct cursor notes = cursor__over(strbuf__text(&bytes), bytes.length, false);;) {
		u64 name_size = cursor__u32(&notes), size = cursor__u32(&notes);
		u32 type = cursor__u32(&notes);
		const char *name = cursor__bytes(&notes, (name_size + 3) & ~3ULL);
		const void *id = cursor__bytes(&notes, (size + 3) & ~3ULL);

		if (notes.overrun)
			return (struct build_id){ 0 };
		if (type == NT_GNU_BUILD_ID && name_size == 4 && !memcmp(name, "GNU", 4))
			return build_id__from(id, size);
	}
}

struct build_id running_kernel__build_id(void)
{
	return id_in_notes("/sys/kernel/notes");
}

struct build_id running_kernel__module_id(const char *name)
{
	AUTO_FREE char *path = xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id",
					 (int)strcspn(name + 1, "]/"), name + 1);

	return id_in_notes(path);
}

struct kernel_anchor kernel_anchor__read(const char *kallsyms)
{
	struct kernel_anchor anchor = { 0 };
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	FILE *file = fopen(kallsyms, "re");

	if (!file)
		return anchor;
	while (!anchor.name && getline(&line, &capacity, file) > 0) {
		const char *name = strrchr(line, ' ') ?: "";

		if (!strcmp(name, " _text\n"))
			anchor = (struct kernel_anchor){ "_text", strtoull(line, NULL, 16) };
		else if (!strcmp(name, " _stext\n"))
			anchor = (struct kernel_anchor){ "_stext", strtoull(line, NULL, 16) };
	}
	fclose(file);
	return anchor;
}

static int compare_modules(const void *a, const void *b)
{
	return COMPARE(((const struct loaded_module *)a)->start,
		       ((const struct loaded_module *)b)->start);
}

void module_list__read(module_list *modules, const char *path)
{
	assert(!modules->count);

	AUTO_STRBUF text = { 0 };

	error__free(file__read_all(path, &text));

	/* "NAME SIZE USERS DEPENDENTS STATE 0xADDRESS" */
	for (char *rest = text.bytes, *line; (line = strsep(&rest, "\n"));) {
		const char *size = strchr(line, ' '), *address = strstr(line, " 0x");
		struct loaded_module module = { .start =
							address ? strtoull(address, NULL, 16) : 0 };

		if (!size || !module.start)
			continue;
		module.end = module.start + strtoull(size, NULL, 10);
		snprintf(module.name, sizeof(module.name), "[%.*s]", (int)(size - line), line);
		vector__push(modules, module);
	}
	vector__sort(modules, compare_modules);

	/* A size counts the module's data too, which newer kernels put elsewhere. */
	for (size_t i = 1; i < modules->count; i++)
		modules->items[i - 1].end = MIN(modules->items[i - 1].end, modules->items[i].start);
}
