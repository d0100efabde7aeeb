// SPDX-License-Identifier: GPL-2.0-only
#include "session/dso_table.h"

#include "data/format.h"

static u32 path_id(struct dso_table *table, const char *path)
{
	return interner__add(&table->paths, path, strlen(path))->id;
}

/* A recorder that had found a vmlinux lists the kernel under that file's path. */
static bool is_vmlinux(const struct env_build_id *entry)
{
	return entry->cpumode == PERF_RECORD_MISC_KERNEL && entry->path[0] != '[' &&
	       !strstr(entry->path, ".ko") && strstr(entry->path, "vmlinu");
}

void dso_table__init(struct dso_table *table, const struct env *env,
		     const struct symbol_options *options, struct notes *notes)
{
	*table =
		(struct dso_table){ .source = symbol_source__new(options, env->os_release, notes) };

	vector__for_each(entry, &env->build_ids) {
		u32 path = path_id(table, is_vmlinux(entry) ? KERNEL_PATH : entry->path);

		*build_id_by_path__at(&table->recorded_ids, path) = entry->id;
	}
}

void dso_table__exit(struct dso_table *table)
{
	map__for_each(entry, &table->dsos)
		dso__put(entry->value);
	dso_by_key__exit(&table->dsos);
	build_id_by_path__exit(&table->recorded_ids);
	interner__exit(&table->paths);
	symbol_source__delete(table->source);
}

u32 dso_table__add(struct dso_table *table, struct dso_identity identity)
{
	struct dso_key key = {
		.load_address = identity.load_address,
		.path = path_id(table, identity.path),
	};
	const struct build_id *recorded = build_id_by_path__find(&table->recorded_ids, key.path);

	if (!identity.build_id.size && recorded)
		identity.build_id = *recorded;
	memcpy(key.build_id, identity.build_id.bytes, sizeof(key.build_id));

	u32 id = dso_by_key__index(&table->dsos, key);
	struct dso **dso = &table->dsos.entries.items[id].value;

	if (!*dso)
		*dso = dso__new(&identity, table->source);
	return id;
}
