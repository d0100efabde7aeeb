// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf_file.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "symbol/build_cache.h"

#define DEBUG_FOLDER "/usr/lib/debug"

static struct error *identify(struct elf_file *file, const char *path,
			      const struct build_id *wanted)
{
	const void *id;

	if (!gelf_getehdr(file->elf, &file->header))
		return error__new("%s: is not an ELF file", path);

	ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);

	if (size > 0)
		file->build_id = build_id__from(id, (size_t)size);
	if (wanted->size && !build_id__equal(wanted, &file->build_id))
		return error__new("%s: has changed since it was recorded with build id %s", path,
				  build_id__text(wanted).hex);
	return NULL;
}

struct error *elf_file__open(struct elf_file *file, const char *path, const struct build_id *wanted)
{
	*file = (struct elf_file){ 0 };
	TRY(file__open_regular(path, &file->fd));
	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	if (!file->elf) {
		file__close(&file->fd);
		return error__new("%s: %s", path, elf_errmsg(-1));
	}

	file->path = xstrdup(path);

	struct error *error = identify(file, path, wanted);

	if (error)
		elf_file__close(file);
	return error;
}

void elf_file__close(struct elf_file *file)
{
	if (!file->elf)
		return;
	elf_end(MOVE(file->elf));
	free(MOVE(file->path));
	file__close(&file->fd);
}

Elf_Scn *elf_file__section_named(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) &&
		    !strcmp(elf_strptr(file->elf, names, header->sh_name) ?: "", name))
			return section;
	return NULL;
}

Elf_Scn *elf_file__section_of_type(const struct elf_file *file, u32 type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return section;
	return NULL;
}

bool elf_file__has_dwarf(const struct elf_file *file)
{
	GElf_Shdr header;

	return elf_file__section_named(file, ".debug_info", &header) ||
	       elf_file__section_named(file, ".zdebug_info", &header);
}

/* Frees @path. */
static bool try_path(struct elf_file *debug, char *path, const struct build_id *wanted)
{
	error__free(elf_file__open(debug, path, wanted));
	free(path);
	return debug->elf;
}

static u32 checksum(const struct elf_file *file)
{
	u8 block[16 << 10];
	uLong sum = 0;
	ssize_t got;

	for (u64 at = 0; (got = file__read_at(file->fd, block, sizeof(block), at)) > 0;
	     at += (u64)got)
		sum = crc32(sum, block, (uInt)got);
	return (u32)sum;
}

static bool open_by_link(const struct elf_file *file, const char *root, const char *path,
			 struct elf_file *debug)
{
	static const struct {
		const char *before, *after; /* the binary's folder */
	} places[] = { { "", "" }, { "", ".debug/" }, { DEBUG_FOLDER, "" } };
	GElf_Word sum;
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &sum);
	const char *slash = strrchr(path, '/');
	int folder_length = slash ? (int)(slash + 1 - path) : 0;

	for (size_t i = 0; link && i < ARRAY_SIZE(places); i++) {
		if (!try_path(debug,
			      xasprintf("%s%s%.*s%s%s", root, places[i].before, folder_length, path,
					places[i].after, link),
			      &file->build_id))
			continue;
		/* A link may name the binary itself, and equal build ids spare the checksum. */
		if (file->build_id.size
			    ? elf_file__has_dwarf(debug) || strcmp(link, basename(path)) != 0
			    : checksum(debug) == sum)
			return true;
		elf_file__close(debug);
	}
	return false;
}

static bool open_by_id(const struct build_id *id, const char *root, struct elf_file *debug)
{
	struct build_id_text text = build_id__text(id);

	return id->size && try_path(debug,
				    xasprintf("%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug", root,
					      text.hex, text.hex + 2),
				    id);
}

static bool open_cached(const struct build_id *id, struct elf_file *debug)
{
	char *path = build_cache__find(id, "debug");

	return path && try_path(debug, path, id);
}

bool elf_file__open_debug(const struct elf_file *file, const char *root, const char *path,
			  struct elf_file *debug)
{
	return open_by_id(&file->build_id, root, debug) || open_by_link(file, root, path, debug) ||
	       (!*root && open_cached(&file->build_id, debug));
}

bool elf_file__open_supplement(const struct elf_file *file, const char *root, const char *name,
			       const struct build_id *id, struct elf_file *supplement)
{
	if (open_by_id(id, root, supplement))
		return true;
	if (name[0] == '/')
		return try_path(supplement, xasprintf("%s%s", root, name), id);

	AUTO_FREE char *path = realpath(file->path, NULL);

	return path && try_path(supplement,
				xasprintf("%.*s%s", (int)(basename(path) - path), path, name), id);
}
