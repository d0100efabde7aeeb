// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/split_unit.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <sys/stat.h>

#include "base/alloc.h"

static const char *unit_text(Dwarf_Die *unit, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(unit, name, &attribute));
}

static char *path_in(const char *folder, const char *name)
{
	return name[0] == '/' ? xstrdup(name) : xasprintf("%s/%s", folder, name);
}

static struct error *refuse_special(const char *path)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return error__new("%s: is not a regular file; remove it", path);
	return NULL;
}

/* Only libdw can join the two, and it opens what it finds, so each place is looked at first. */
struct error *split_unit__open(const struct elf_file *file, Dwarf_Die *unit)
{
	const char *name = unit_text(unit, DW_AT_dwo_name) ?: unit_text(unit, DW_AT_GNU_dwo_name);

	if (!name)
		return NULL;

	AUTO_FREE char *descriptor = xasprintf("/proc/self/fd/%d", file->fd);
	AUTO_FREE char *real = realpath(descriptor, NULL);

	if (!real)
		return error__new("%s: is packed or deleted, so %s is not looked for", file->path,
				  name);

	AUTO_FREE char *package = xasprintf("%s.dwp", real);
	AUTO_FREE char *folder = xasprintf("%.*s", (int)(basename(real) - real - 1), real);
	AUTO_FREE char *build_folder = path_in(folder, unit_text(unit, DW_AT_comp_dir) ?: ".");
	AUTO_FREE char *beside = path_in(folder, name);
	AUTO_FREE char *as_built = path_in(build_folder, name);
	Dwarf_Die split = { 0 };
	const char *link;
	const void *id;

	TRY(refuse_special(package));
	TRY(refuse_special(beside));
	TRY(refuse_special(as_built));

	/* No tool gives it a supplement, which would be one more file for libdw to open. */
	if (dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) || !split.addr ||
	    dwelf_dwarf_gnu_debugaltlink(dwarf_cu_getdwarf(split.cu), &link, &id))
		return error__new(
			"%s: is missing, of another build, or in a form that libdw can't read; restore it, or build without -gsplit-dwarf",
			as_built);
	*unit = split;
	return NULL;
}
