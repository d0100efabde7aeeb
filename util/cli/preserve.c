// SPDX-License-Identifier: GPL-2.0-only
#include "cli/preserve.h"

#include <sys/stat.h>

#include "base/file.h"
#include "hists/addresses.h"
#include "session/sampled_dsos.h"
#include "symbol/elf/debug_file.h"
#include "symbol/elf/file.h"
#include "symbol/running_kernel.h"
#include "symbol/source_cache.h"

struct preserver {
	struct cache_tally *tally; /* NULL if nothing is to be cached */
	struct env *env;
	struct notes *notes;
	struct build_id *own_builds; /* by dso id: of the user's own binaries that have DWARF */
};

static void list(struct preserver *preserver, const struct dso *dso, struct build_id id, u8 cpumode)
{
	struct env *env = preserver->env;

	if (id.size)
		vector__push(&env->build_ids,
			     (struct env_build_id){ arena__strdup(&env->arena, dso->identity.path),
						    id, cpumode });
}

static void warn(struct preserver *preserver, struct error *error)
{
	if (error)
		notes__warn(preserver->notes, "not all symbols are saved for later: %s",
			    error->message);
	error__free(error);
}

/* A @cached copy that is smaller than the file at @path was stripped, and is replaced. */
static bool should_store(const struct preserver *preserver, const struct build_id *id,
			 const char *cached, const char *path)
{
	return preserver->tally && id->size && (!cached || file__size(cached) < file__size(path));
}

/* A process that still runs may have a file that is deleted, or in another mount namespace. */
static struct error *open_mapped(const struct dso_use *use, struct elf_file *file)
{
	const struct mapping *mapping = use->mapping;
	const struct dso_identity *identity = &mapping->dso->identity;
	AUTO_FREE char *by_name = xasprintf("/proc/%u/root%s", use->pid, identity->path);
	AUTO_FREE char *by_range = xasprintf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, use->pid,
					     mapping->start, mapping->end);
	struct error *error = elf_file__open(file, identity->path, &identity->build_id);

	if (!file->elf)
		error__free(elf_file__open(file, by_name, &identity->build_id));
	if (!file->elf)
		error__free(elf_file__open(file, by_range, &identity->build_id));
	if (file->elf)
		error__free(MOVE(error));
	return error;
}

/* The kernel gives an inode in place of a build id that it could not read without waiting. */
static struct build_id id_by_inode(const struct dso_use *use)
{
	AUTO_ELF_FILE file = { 0 };
	struct stat status;

	error__free(open_mapped(use, &file));
	if (!file.elf || fstat(file.fd, &status) || status.st_ino != use->mapping->inode)
		return (struct build_id){ 0 };
	return file.build_id;
}

static struct error *store_binary(const struct preserver *preserver, const struct dso_use *use,
				  struct build_id id)
{
	const struct dso_identity *identity = &use->mapping->dso->identity;
	AUTO_FREE char *cached = build_cache__find(&id, "elf");
	AUTO_ELF_FILE file = { 0 };
	AUTO_ELF_FILE debug = { 0 };

	if (!should_store(preserver, &id, cached, identity->path))
		return NULL;

	struct error *error = open_mapped(use, &file);

	/* What is larger at that path now may be another build. */
	if (error && cached)
		error__free(MOVE(error));
	if (!file.elf)
		return error;
	TRY(build_cache__store(identity->path, &id, "elf", file.fd, preserver->tally));
	if (elf_file__has_dwarf(&file) || !elf_file__open_debug(&file, "", identity->path, &debug))
		return NULL;
	return build_cache__store(identity->path, &id, "debug", debug.fd, preserver->tally);
}

static bool has_cached_dwarf(const struct build_id *id)
{
	AUTO_FREE char *debug = build_cache__find(id, "debug");
	AUTO_FREE char *binary = build_cache__find(id, "elf");
	AUTO_ELF_FILE file = { 0 };

	if (binary && !debug)
		error__free(elf_file__open(&file, binary, id));
	return debug || elf_file__has_dwarf(&file);
}

static struct error *preserve_file(struct preserver *preserver, const struct dso_use *use)
{
	const struct dso_identity *identity = &use->mapping->dso->identity;
	struct build_id id = identity->build_id.size ? identity->build_id : id_by_inode(use);

	list(preserver, use->mapping->dso, id, PERF_RECORD_MISC_USER);
	TRY(store_binary(preserver, use, id));
	if (preserver->tally && path__is_users_own(identity->path) && has_cached_dwarf(&id))
		preserver->own_builds[use->mapping->dso_id] = id;
	return NULL;
}

static struct error *preserve_sources(const struct preserver *preserver,
				      struct analysis_input *input)
{
	const struct session *session = input->session;
	AUTO_ADDRESS_HISTS hists = { 0 };

	for (u32 id = 0; id < machine__dso_count(session->machine); id++) {
		AUTO_VECTOR(u64) offsets = { 0 };

		if (!preserver->own_builds[id].size)
			continue;
		if (!hists.entries.count)
			TRY(address_hists__collect(&hists, input, true));

		const struct address_entry *entries = hists.entries.items;

		for (size_t at =
			     PARTITION_POINT(i, hists.entries.count, entries[i].key.dso_id < id);
		     at < hists.entries.count && entries[at].key.dso_id == id; at++)
			vector__push(&offsets, entries[at].key.offset);
		TRY(source_cache__store(
			&(struct source_search){ machine__dso(session->machine, id)->identity.path,
						 preserver->own_builds[id], offsets.items,
						 offsets.count, preserver->tally }));
	}
	return NULL;
}

/* Our own vDSO is that of every process with our word size. */
static struct error *preserve_vdso(struct preserver *preserver, const struct mapping *mapping)
{
	AUTO_ELF_FILE file = { 0 };

	if ((mapping->start > UINT32_MAX) != (UINTPTR_MAX > UINT32_MAX))
		return NULL;
	TRY(elf_file__open(&file, RUNNING_VDSO, &(struct build_id){ 0 }));
	list(preserver, mapping->dso, file.build_id, PERF_RECORD_MISC_USER);

	AUTO_FREE char *cached = build_cache__find(&file.build_id, "vdso");

	if (!should_store(preserver, &file.build_id, cached, NULL))
		return NULL;
	return build_cache__store("[vdso]", &file.build_id, "vdso", file.fd, preserver->tally);
}

static bool has_loaded_modules(const char *kallsyms)
{
	AUTO_FREE module_list modules = { 0 };
	AUTO_STRBUF text = { 0 };

	module_list__read(&modules, "/proc/modules");
	if (modules.count)
		error__free(file__read_all(kallsyms, &text));

	/* Modules' symbols come last, and are the only ones with a tab. */
	const char *tail = strchrnul(strbuf__text(&text), '\t');

	vector__for_each(module, &modules)
		if (!strstr(tail, module->name))
			return false;
	return true;
}

static struct error *preserve_kernel(struct preserver *preserver, const struct dso *kernel)
{
	struct build_id id = running_kernel__build_id();
	AUTO_FREE char *cached = build_cache__find(&id, "kallsyms");
	AUTO_CLOSE int fd = -1;

	list(preserver, kernel, id, PERF_RECORD_MISC_KERNEL);
	if (!preserver->tally || !id.size || !kernel_anchor__read(RUNNING_KALLSYMS).address)
		return NULL;
	if (cached && kernel_anchor__read(cached).address && has_loaded_modules(cached))
		return NULL;
	TRY(file__open_regular(RUNNING_KALLSYMS, &fd));
	return build_cache__store(kernel->identity.path, &id, "kallsyms", fd, preserver->tally);
}

/* Their fields hold kernel addresses, wherever the samples lie. */
static bool has_tracepoints(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels)
		if ((*evsel)->attr.type == PERF_TYPE_TRACEPOINT)
			return true;
	return false;
}

struct error *recording__preserve(const char *path, struct cache_tally *tally, struct env *env,
				  struct notes *notes)
{
	/* What the reader has to say of the recording is for reports to tell. */
	GUARD(notes__exit) struct notes unheard = NOTES_INIT;
	AUTO_ANALYSIS_INPUT input = { 0 };

	TRY(analysis_input__open(
		&input, &(struct input_options){ .session = { .input = path, .force = true } },
		&unheard));

	struct session *session = input.session;
	size_t count = machine__dso_count(session->machine);
	AUTO_FREE struct dso_use *uses = xcalloc(count, sizeof(*uses));
	AUTO_FREE struct build_id *own_builds = xcalloc(count, sizeof(*own_builds));
	struct preserver preserver = { tally, env, notes, own_builds };
	bool needs_kernel = has_tracepoints(&session->data->evlist);

	TRY(session__find_sampled_dsos(session, uses));
	for (const struct dso_use *use = uses; use < uses + count; use++) {
		const struct dso *dso = use->mapping ? use->mapping->dso : NULL;
		enum dso_kind kind = dso ? dso->identity.kind : DSO_MEMORY;

		if (kind == DSO_FILE && !dso__is_generated(dso) && !dso__is_tracer(dso))
			warn(&preserver, preserve_file(&preserver, use));
		else if (kind == DSO_VDSO)
			warn(&preserver, preserve_vdso(&preserver, use->mapping));
		else if (kind == DSO_MODULE)
			list(&preserver, dso, dso->identity.build_id, PERF_RECORD_MISC_KERNEL);
		needs_kernel |= kind == DSO_KERNEL || kind == DSO_MODULE;
	}
	warn(&preserver, preserve_sources(&preserver, &input));
	if (needs_kernel)
		warn(&preserver, preserve_kernel(&preserver, machine__kernel(session->machine)));
	return NULL;
}
