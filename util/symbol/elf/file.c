// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "symbol/elf/relocatable.h"
#include "symbol/elf/unpack.h"

enum {
	PACKED_FILE_LIMIT = 1 << 30, /* the largest modules have half of that, with DWARF */
	MINI_DEBUG_LIMIT = 128 << 20,
};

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
	if (file->header.e_type == ET_REL)
		relocatable__lay_out(file);
	return NULL;
}

/* Takes over *@fd. */
static struct error *adopt(struct elf_file *file, int *fd, Elf_Cmd access, const char *path,
			   const struct build_id *wanted)
{
	file->fd = *fd;
	*fd = -1;
	elf_version(EV_CURRENT);
	file->elf = fstat(file->fd, &file->status) ? NULL : elf_begin(file->fd, access, NULL);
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

static struct error *open_packed(struct elf_file *file, const void *bytes, size_t size, u64 limit,
				 const char *path, const struct build_id *wanted)
{
	AUTO_CLOSE int fd = memfd_create("unpacked", MFD_CLOEXEC);

	if (fd < 0)
		return error__system(errno, "%s", path);
	TRY(error__wrap(unpack(bytes, size, limit, fd), "%s", path));
	return adopt(file, &fd, ELF_C_READ, path, wanted);
}

static struct error *copy_vdso(int *fd)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it */
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!image)
		return error__new(RUNNING_VDSO ": this process has none");
	*fd = memfd_create("vdso", MFD_CLOEXEC);
	if (*fd < 0 ||
	    !file__write_all(*fd, image,
			     image->e_shoff + (size_t)image->e_shnum * image->e_shentsize))
		return error__system(errno, RUNNING_VDSO);
	return NULL;
}

struct error *elf_file__open(struct elf_file *file, const char *path, const struct build_id *wanted)
{
	AUTO_STRBUF packed = { 0 };
	AUTO_CLOSE int fd = -1;

	*file = (struct elf_file){ 0 };
	TRY(strcmp(path, RUNNING_VDSO) ? file__open_regular(path, &fd) : copy_vdso(&fd));
	if (!is_packed_name(path))
		return adopt(file, &fd, ELF_C_READ, path, wanted);

	off_t size = lseek(fd, 0, SEEK_END);

	if (size < 0 || size > PACKED_FILE_LIMIT ||
	    file__read_at(fd, strbuf__extend(&packed, (size_t)size), (size_t)size, 0) != size)
		return error__new("%s: is too large, or can't be read", path);
	return open_packed(file, packed.bytes, packed.length, PACKED_FILE_LIMIT, path, wanted);
}

struct error *elf_file__map(struct elf_file *file, const char *path, const struct build_id *wanted)
{
	AUTO_CLOSE int fd = -1;

	*file = (struct elf_file){ 0 };
	TRY(file__open_regular(path, &fd));
	return adopt(file, &fd, ELF_C_READ_MMAP_PRIVATE, path, wanted);
}

bool elf_file__is_overwritten(const struct elf_file *file)
{
	struct stat status;

	return fstat(file->fd, &status) || !file__is_unchanged(&file->status, &status);
}

struct error *elf_file__open_mini_debug(const struct elf_file *file, struct elf_file *mini)
{
	GElf_Shdr header;
	Elf_Data *data =
		elf_getdata(elf_file__section_named(file, ".gnu_debugdata", &header), NULL);
	AUTO_FREE char *name = xasprintf("%s(.gnu_debugdata)", file->path);

	if (!data || !data->d_buf)
		return NULL;
	return open_packed(mini, data->d_buf, data->d_size, MINI_DEBUG_LIMIT, name,
			   &(struct build_id){ 0 });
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
