// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/isolation.h"

#include <sys/mman.h>

#include "base/map.h"
#include "base/str.h"
#include "data/c2c_events.h"
#include "session/address_space.h"
#include "session/machine.h"

struct object_id {
	u64 device, inode;
};

struct space_users {
	u32 first_thread;
	bool can_share;
};

DEFINE_MAP(object_set, struct object_id, bool);
DEFINE_MAP(users_by_space, const struct address_space *, struct space_users);

static bool has_data_mappings(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		if ((*evsel)->attr.mmap_data)
			return true;
	}
	return false;
}

static struct object_id object_of(const struct mapping *mapping)
{
	return (struct object_id){ mapping->device, mapping->inode };
}

/* What the allocation tracer maps is not the program's. */
static bool is_shared_by_program(const struct mapping *mapping)
{
	return mapping->is_shared &&
	       !str__starts_with(mapping->dso->identity.path, "/memfd:" TRACER_FILE_NAME);
}

/* A forked process keeps its parent's mappings, until it calls exec. */
static const struct address_space *inherited_by(const struct address_space *space)
{
	return space->from_exec ? NULL : space->parent;
}

static void add_written_objects(struct object_set *written, const struct address_space *space)
{
	for (; space; space = inherited_by(space)) {
		vector__for_each(mapping, &space->mappings) {
			if (mapping->protection & PROT_WRITE && is_shared_by_program(mapping))
				object_set__at(written, object_of(mapping));
		}
	}
}

static bool maps_any_of(const struct address_space *space, const struct object_set *objects)
{
	for (; space; space = inherited_by(space)) {
		vector__for_each(mapping, &space->mappings) {
			if (mapping->is_shared && object_set__find(objects, object_of(mapping)))
				return true;
		}
	}
	return false;
}

bool *isolated_tasks__find(const struct session *session)
{
	const struct machine *machine = session->machine;
	bool *is_isolated = xcalloc(machine__task_count(machine), sizeof(*is_isolated));
	GUARD(users_by_space__exit) struct users_by_space spaces = { 0 };
	GUARD(object_set__exit) struct object_set written = { 0 };

	if (!has_data_mappings(&session->data->evlist))
		return is_isolated;
	for (u32 id = 0; id < machine__task_count(machine); id++) {
		const struct task *task = machine__task(machine, id);
		bool is_new;
		struct space_users *users = users_by_space__claim(&spaces, task->space, &is_new);

		if (is_new) {
			users->first_thread = task->thread;
			add_written_objects(&written, task->space);
		}
		users->can_share |= task->thread != users->first_thread;
	}
	map__for_each(space, &spaces)
		space->value.can_share |= maps_any_of(space->key, &written);
	for (u32 id = 0; id < machine__task_count(machine); id++)
		is_isolated[id] =
			!users_by_space__at(&spaces, machine__task(machine, id)->space)->can_share;
	return is_isolated;
}
