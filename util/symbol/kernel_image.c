// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/kernel_image.h"

#include "base/file.h"
#include "symbol/elf/debug_file.h"
#include "symbol/elf/file.h"

/* Returns @path if that file is of the build and has symbols, and otherwise frees it. */
static char *accepted(const struct symbol_source *source, char *path, const struct build_id *id)
{
	AUTO_FREE char *whole = xasprintf("%s%s", source->options.symfs ?: "", path);
	AUTO_ELF_FILE file = { 0 };
	GElf_Shdr header;

	if (id->size)
		error__free(elf_file__open(&file, whole, id));
	if (file.elf && elf_file__section_of_type(&file, SHT_SYMTAB, &header))
		return path;
	free(path);
	return NULL;
}

char *kernel_image__find(const struct symbol_source *source, const struct build_id *id)
{
	static const struct {
		const char *before, *after; /* the release */
	} places[] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	char *path = accepted(source, debug_file__path("", id), id);

	for (size_t i = 0; !path && source->os_release && i < ARRAY_SIZE(places); i++)
		path = accepted(
			source,
			xasprintf("%s%s%s", places[i].before, source->os_release, places[i].after),
			id);
	return path ?: accepted(source, xstrdup("/boot/vmlinux"), id);
}

/* Whether @path, such as "fs/fat-x.ko.xz", is that of @name, such as "[fat_x]". */
static bool is_file_of(const char *path, const char *name)
{
	const char *file = basename(path);

	for (name++; *file && *name == (*file == '-' ? '_' : *file); name++)
		file++;
	return *file == '.' && *name == ']';
}

char *kernel_image__find_module(const struct symbol_source *source, const char *path,
				const char *name, const struct build_id *id)
{
	char *found = path[0] == '/' ? accepted(source, xstrdup(path), id) : NULL;

	if (found || !id->size || !source->os_release)
		return found;

	AUTO_FREE char *folder = xasprintf("/lib/modules/%s", source->os_release);
	AUTO_FREE char *list = xasprintf("%s%s/modules.dep", source->options.symfs ?: "", folder);
	AUTO_STRBUF text = { 0 };

	error__free(file__read_all(list, &text));

	/* "FILE: DEPENDENCIES" */
	for (char *rest = text.bytes, *line; !found && (line = strsep(&rest, "\n"));) {
		const char *file = strsep(&line, ":");

		if (is_file_of(file, name))
			found = accepted(source, xasprintf("%s/%s", folder, file), id);
	}
	return found;
}
