// SPDX-License-Identifier: GPL-2.0-only
#include "session/machine.h"

#include <assert.h>
#include <sys/mman.h>

#include "base/str.h"
#include "session/dso_table.h"
#include "session/jit_code.h"
#include "session/lineage.h"
#include "symbol/jit/files.h"

typedef VECTOR(struct task *) task_list;

DEFINE_MAP(tasks_by_tid, u32, task_list);
DEFINE_MAP(tasks_by_pid, u32, task_list);
DEFINE_MAP(space_by_pid, u32, struct address_space *);

struct machine {
	task_list tasks;
	struct tasks_by_tid by_tid; /* oldest first */
	space_list spaces;
	struct space_by_pid processes; /* each one's current space, until sealed */
	struct tasks_by_pid started;   /* each one's new threads since its exec, until sealed */
	struct address_space *kernel_space;
	struct dso *kernel;
	struct dso_table dsos;
	const struct env *env;
	bool has_monotonic_times;
	struct notes *notes;
	struct interner comms;
	struct arena arena;
	bool is_sealed;
};

static struct address_space *add_space(struct machine *machine, struct address_space *parent,
				       u64 time, bool from_exec)
{
	vector__push(&machine->spaces,
		     address_space__new((u32)machine->spaces.count, parent, time, from_exec));
	return *vector__last(&machine->spaces);
}

static struct address_space *space_of(struct machine *machine, u32 pid)
{
	struct address_space **space = space_by_pid__at(&machine->processes, pid);

	if (!*space)
		*space = add_space(machine, NULL, 0, false);
	return *space;
}

static struct task *latest_task(const struct machine *machine, u32 tid)
{
	const task_list *tasks = tasks_by_tid__find(&machine->by_tid, tid);

	return tasks ? *vector__last(tasks) : NULL;
}

/* Starts a task in its process's present space. @before is the same thread until now, or NULL. */
static void add_task(struct machine *machine, u64 time, u32 pid, u32 tid, const char *comm,
		     const struct task *before)
{
	struct task *task = arena__new(&machine->arena, struct task, 1);
	task_list *tasks = tasks_by_tid__at(&machine->by_tid, tid);
	u32 id = (u32)machine->tasks.count;
	AUTO_FREE char *nameless = comm ? NULL : xasprintf(":%d", (s32)tid);

	*task = (struct task){
		.id = id,
		.thread = before ? before->thread : id,
		.pid = pid,
		.tid = tid,
		.first_time = tasks->count ? time : 0,
		.last_time = UINT64_MAX,
		.comm = interner__string(&machine->comms, comm ?: nameless),
		.is_named = comm != NULL,
		.space = address_space__get(space_of(machine, pid)),
	};
	if (tasks->count)
		(*vector__last(tasks))->last_time = time ? time - 1 : 0;
	vector__push(tasks, task);
	vector__push(&machine->tasks, task);
}

struct machine *machine__new(const struct env *env, const struct symbol_options *options,
			     struct notes *notes)
{
	struct machine *machine = xcalloc(1, sizeof(*machine));

	machine->env = env;
	machine->has_monotonic_times = options->has_monotonic_times;
	machine->notes = notes;
	dso_table__init(&machine->dsos, env, options, notes);
	dso_table__add(&machine->dsos,
		       (struct dso_identity){ .kind = DSO_MEMORY, .path = "[unknown]" });
	machine->kernel_space = add_space(machine, NULL, 0, false);
	add_task(machine, 0, ID_UNKNOWN, ID_UNKNOWN, NULL, NULL);
	add_task(machine, 0, 0, 0, "swapper", NULL);
	return machine;
}

static void forget_processes(struct machine *machine)
{
	map__for_each(entry, &machine->started)
		vector__exit(&entry->value);
	tasks_by_pid__exit(&machine->started);
	space_by_pid__exit(&machine->processes);
}

void machine__delete(struct machine *machine)
{
	if (!machine)
		return;
	vector__for_each(task, &machine->tasks)
		address_space__put((*task)->space);
	vector__for_each(space, &machine->spaces)
		address_space__put(*space);
	map__for_each(entry, &machine->by_tid)
		vector__exit(&entry->value);
	vector__exit(&machine->tasks);
	vector__exit(&machine->spaces);
	tasks_by_tid__exit(&machine->by_tid);
	forget_processes(machine);
	dso_table__exit(&machine->dsos);
	interner__exit(&machine->comms);
	arena__exit(&machine->arena);
	free(machine);
}

void machine__fork(struct machine *machine, u64 time, const struct task_record *fork,
		   bool inherits_mappings)
{
	assert(!machine->is_sealed);

	const struct task *parent = latest_task(machine, fork->parent_tid);

	/* A recorder that attaches describes every thread as forked by its process's parent. */
	if (fork->pid == fork->tid && fork->pid != fork->parent_pid) {
		struct address_space *inherited =
			inherits_mappings ? space_of(machine, fork->parent_pid) : NULL;
		struct address_space *space = add_space(machine, inherited, time, false);

		*space_by_pid__at(&machine->processes, fork->pid) = space;
	}
	add_task(machine, time, fork->pid, fork->tid,
		 parent && parent->is_named ? parent->comm : NULL, NULL);
	(*vector__last(&machine->tasks))->parent = parent ? parent->thread : 0;
	if (fork->pid != fork->tid) {
		task_list *started = tasks_by_pid__at(&machine->started, fork->pid);

		vector__push(started, *vector__last(&machine->tasks));
	}
}

void machine__exit_thread(struct machine *machine, u32 tid)
{
	assert(!machine->is_sealed);

	struct task *task = latest_task(machine, tid);

	if (task)
		task->ends_in_exit = true;
}

/*
 * Returns the thread that has executed a program, or NULL if that is unknown. The kernel first ends
 * all the others, and then gives it the id of the @leader.
 */
static const struct task *find_survivor(struct machine *machine, const struct task *leader)
{
	task_list *started = tasks_by_pid__at(&machine->started, leader->pid);
	const struct task *survivor = leader->ends_in_exit ? NULL : leader;

	while (started->count) {
		const struct task *task =
			latest_task(machine, started->items[--started->count]->tid);

		if (!survivor && task->pid == leader->pid && !task->ends_in_exit)
			survivor = task;
	}
	return survivor;
}

void machine__comm(struct machine *machine, u64 time, const struct comm_record *comm)
{
	assert(!machine->is_sealed);

	const struct task *before = latest_task(machine, comm->tid);

	if (comm->is_exec) {
		struct address_space *space =
			add_space(machine, space_of(machine, comm->pid), time, true);

		*space_by_pid__at(&machine->processes, comm->pid) = space;
		before = before ? find_survivor(machine, before) : NULL;
	}
	add_task(machine, time, comm->pid, comm->tid, comm->name,
		 before && before->pid == comm->pid ? before : NULL);
}

void machine__see_thread(struct machine *machine, u64 time, u32 pid, u32 tid)
{
	assert(!machine->is_sealed);

	const struct task *known = latest_task(machine, tid);

	/* The kernel gives -1 for either id of a thread that is on its way out; old ones gave 0. */
	if (!known || (known->pid != pid && pid != ID_UNKNOWN && tid != ID_UNKNOWN && tid))
		add_task(machine, time, pid, tid, NULL, NULL);
}

static void map_dso(struct machine *machine, struct address_space *space, struct mapping mapping,
		    struct dso_identity identity)
{
	mapping.dso_id = dso_table__add(&machine->dsos, identity);
	mapping.dso = dso_table__dso(&machine->dsos, mapping.dso_id);
	if (identity.kind == DSO_KERNEL)
		machine->kernel = mapping.dso;
	if (identity.kind != DSO_FILE && identity.kind != DSO_VDSO)
		mapping.offset = mapping.start;
	if (identity.kind == DSO_FILE && jit_file__is_dump(identity.path))
		address_space__add_jit_dump(space, &mapping, machine->has_monotonic_times,
					    machine->notes);
	else
		address_space__map(space, &mapping);
}

static void map_in_kernel(struct machine *machine, struct mapping mapping,
			  const struct mmap_record *mmap)
{
	struct dso_identity identity = {
		.kind = DSO_MODULE,
		.path = mmap->path,
		.build_id = mmap->build_id,
		.load_address = mmap->start,
	};

	if (str__starts_with(mmap->path, KERNEL_PATH)) {
		const char *anchor = mmap->path + strlen(KERNEL_PATH);

		identity.kind = DSO_KERNEL;
		identity.path = KERNEL_PATH;
		identity.anchor = *anchor && mmap->page_offset ? anchor : NULL;
		identity.load_address = mmap->page_offset;

		/* The record spans its text alone. Modules follow it, and so cover it. */
		mapping.end = UINT64_MAX;
	} else if (mmap->path[0] != '/' && mmap->path[0] != '[') {
		return;
	}
	map_dso(machine, machine->kernel_space, mapping, identity);
}

static enum dso_kind kind_in_user_space(const char *path, bool is_shared)
{
	if (!strcmp(path, "[vdso]"))
		return DSO_VDSO;
	return !is_shared && (path[0] == '[' || jit_file__is_code_memory(path, true)) ? DSO_MEMORY
										      : DSO_FILE;
}

static void map_in_process(struct machine *machine, struct mapping mapping,
			   const struct mmap_record *mmap)
{
	struct address_space *space = space_of(machine, mmap->pid);
	bool is_generated = mmap->protection & PROT_EXEC &&
			    jit_file__is_code_memory(mmap->path, mmap->build_id.size);
	const struct mapping *text =
		is_generated ? address_space__find_moved_text(space, &mapping) : NULL;
	AUTO_FREE char *jit_map = is_generated ? jit_file__map_path(mmap->pid) : NULL;
	struct dso_identity identity = {
		.kind = kind_in_user_space(mmap->path, mapping.is_shared),
		.path = mmap->path,
		.build_id = mmap->build_id,
		.pid = mmap->pid,
	};
	if (text) {
		identity = text->dso->identity;
		mapping.offset = mapping.start - text->start + text->offset;
	} else if (is_generated) {
		identity.kind = DSO_JIT;
		identity.path = jit_map;
	} else if (identity.kind == DSO_VDSO && mmap->start <= UINT32_MAX &&
		   strstr(machine->env->arch ?: "", "64")) {
		identity.path = "[vdso32]";
	}
	map_dso(machine, space, mapping, identity);
}

void machine__mmap(struct machine *machine, u64 time, u8 cpumode, const struct mmap_record *mmap)
{
	assert(!machine->is_sealed);

	struct mapping mapping = {
		.start = mmap->start,
		.end = mmap->start + MIN(mmap->length, UINT64_MAX - mmap->start),
		.offset = mmap->page_offset,
		.time = time,
		.protection = mmap->protection,
		.is_shared = mmap->flags & MAP_SHARED,
		.device = (u64)mmap->major << 32 | mmap->minor,
		.inode = mmap->inode,
	};

	mapping.recorded_end = mapping.end;
	if (cpumode == PERF_RECORD_MISC_KERNEL) {
		map_in_kernel(machine, mapping, mmap);
	} else if (cpumode != PERF_RECORD_MISC_GUEST_KERNEL &&
		   cpumode != PERF_RECORD_MISC_GUEST_USER) {
		map_in_process(machine, mapping, mmap);
	}
}

/* Code that was dropped gives its place back to the kernel, which it must have been taken from. */
void machine__ksymbol(struct machine *machine, u64 time, const struct ksymbol_record *ksymbol)
{
	assert(!machine->is_sealed);

	u64 end = ksymbol->start + MIN((u64)ksymbol->length, UINT64_MAX - ksymbol->start);
	struct mapping mapping = { .start = ksymbol->start,
				   .end = end,
				   .recorded_end = end,
				   .time = time,
				   .protection = PROT_READ | PROT_EXEC };
	struct dso_identity function = { .kind = DSO_KSYMBOL,
					 .path = ksymbol->name,
					 .load_address = ksymbol->start };

	if (machine->kernel)
		map_dso(machine, machine->kernel_space, mapping,
			ksymbol->is_dropped ? machine->kernel->identity : function);
}

void machine__seal(struct machine *machine)
{
	assert(!machine->is_sealed);
	if (!machine->kernel) {
		struct dso_identity kernel = { .kind = DSO_KERNEL, .path = KERNEL_PATH };
		bool has_modules = machine->kernel_space->mappings.count;

		map_dso(machine, machine->kernel_space,
			(struct mapping){ .end = has_modules ? 0 : UINT64_MAX }, kernel);
	}
	machine->is_sealed = true;
	lineage__shorten(&machine->spaces);
	vector__for_each(space, &machine->spaces)
		address_space__seal(*space);
	forget_processes(machine);
}

size_t machine__task_count(const struct machine *machine)
{
	return machine->tasks.count;
}

const struct task *machine__task(const struct machine *machine, u32 id)
{
	return machine->tasks.items[id];
}

const struct task *machine__task_at(const struct machine *machine, u32 tid, u64 time)
{
	const task_list *tasks = tasks_by_tid__find(&machine->by_tid, tid);

	if (!tasks)
		return machine->tasks.items[0];
	return tasks
		->items[PARTITION_POINT(i, tasks->count, tasks->items[i]->first_time <= time) - 1];
}

size_t machine__dso_count(const struct machine *machine)
{
	return map__count(&machine->dsos.dsos);
}

struct dso *machine__dso(const struct machine *machine, u32 id)
{
	return dso_table__dso(&machine->dsos, id);
}

struct dso *machine__kernel(const struct machine *machine)
{
	return machine->kernel;
}

const struct address_space *machine__kernel_space(const struct machine *machine)
{
	return machine->kernel_space;
}

const char *machine__architecture(const struct machine *machine)
{
	return machine->env->arch;
}
