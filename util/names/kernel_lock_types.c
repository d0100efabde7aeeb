// SPDX-License-Identifier: GPL-2.0-only
#include "names/kernel_lock_types.h"

#include "base/str.h"
#include "names/data_cache.h"

static const struct {
	enum lock_taking taking;
	const char *names[5];
} lock_types[] = {
	{ TAKES_SPINLOCK, { "spinlock", "raw_spinlock", "seqlock_t", "qspinlock" } },
	{ TAKES_RWLOCK, { "rwlock_t", "qrwlock" } },
	{ TAKES_RWSEM, { "rw_semaphore" } },
	{ TAKES_MUTEX, { "mutex" } },
	{ TAKES_SEMAPHORE, { "semaphore" } },
	{ TAKES_RT_MUTEX, { "rt_mutex", "rt_mutex_base" } },
	{ TAKES_PERCPU_RWSEM, { "percpu_rw_semaphore" } },
};

/*
 * What the kernel's code calls a pointer to each struct, where that is not the struct's tag. So a
 * lock has the same name whether DWARF or the table of its takers gave it.
 */
static const char *const usual_pointers[][2] = {
	{ "address_space", "mapping" },
	{ "cfs_bandwidth", "cfs_b" },
	{ "eventpoll", "ep" },
	{ "ext4_inode_info", "ei" },
	{ "ext4_sb_info", "sbi" },
	{ "file_lock_context", "ctx" },
	{ "files_struct", "files" },
	{ "fs_struct", "fs" },
	{ "futex_hash_bucket", "hb" },
	{ "journal_head", "jh" },
	{ "journal_s", "journal" },
	{ "journal_t", "journal" },
	{ "kmem_cache_node", "n" },
	{ "mm_struct", "mm" },
	{ "percpu_counter", "fbc" },
	{ "pipe_inode_info", "pipe" },
	{ "sighand_struct", "sighand" },
	{ "signal_struct", "sig" },
	{ "sk_buff_head", "list" },
	{ "sock", "sk" },
	{ "super_block", "sb" },
	{ "task_struct", "p" },
	{ "timer_base", "base" },
	{ "unix_sock", "u" },
	{ "wait_queue_head", "wq_head" },
	{ "wait_queue_head_t", "wq_head" },
	{ "worker_pool", "pool" },
	{ "xarray", "xa" },
};

static enum lock_taking taking_of(struct data_step *step)
{
	for (size_t i = 0; i < ARRAY_SIZE(lock_types); i++) {
		if (data_type__is_one_of(&step->type, lock_types[i].names))
			return lock_types[i].taking;
	}
	return TAKES_NOTHING;
}

static bool is_in_lock(struct data_step *step, u64 within)
{
	return within < step->size && taking_of(step);
}

static bool is_start_of_lock(struct data_step *step, u64 within)
{
	return !within && taking_of(step);
}

static bool find_dso_id(const struct machine *machine, const struct dso *dso, u32 *id)
{
	for (*id = 0; *id < machine__dso_count(machine); ++*id) {
		if (machine__dso(machine, *id) == dso)
			return true;
	}
	return false;
}

const char *namer__static_kernel_lock(struct namer *namer, u64 address)
{
	const char *symbol = namer__kernel_variable(namer, address);
	struct dso *kernel = machine__kernel(namer->machine);
	AUTO_STRBUF text = { 0 };
	struct static_variable variable;
	u32 id;

	if (!symbol || dso__uses_kallsyms(kernel) || !find_dso_id(namer->machine, kernel, &id) ||
	    !data_cache__variable_at(namer->data, id, dso__address(kernel, address), is_in_lock,
				     &variable))
		return symbol;
	strbuf__puts(&text, variable.name);
	data_path__add_text(&variable.path, 0, &text);
	return interner__string(&namer->texts, text.bytes);
}

static const char *usual_pointer(const char *type)
{
	const char *tag = str__after(type, "struct ") ?: type;

	for (size_t i = 0; i < ARRAY_SIZE(usual_pointers); i++) {
		if (!strcmp(usual_pointers[i][0], tag))
			return usual_pointers[i][1];
	}
	return tag;
}

/*
 * Names the end of @path after the innermost type that has a name: unlike the outermost, that is
 * the same by whichever pointer the lock is reached.
 */
static const char *name_member(struct namer *namer, struct data_path *path)
{
	for (size_t owner = path->count - 1; owner--;) {
		AUTO_STRBUF type = { 0 };
		AUTO_STRBUF member = { 0 };

		if (path->steps[owner + 1].is_element ||
		    !data_type__add_name(&path->steps[owner].type, &type))
			continue;
		data_path__add_text(path, owner, &member);

		const char *rest = str__after(strbuf__text(&member), ".");

		if (rest)
			return interner__printf(&namer->texts, "&%s->%s", usual_pointer(type.bytes),
						rest);
	}
	return NULL;
}

const char *namer__kernel_lock_argument(struct namer *namer, const struct frame *frame,
					enum lock_taking taking)
{
	const struct location code = { frame->location.offset - 1, frame->location.dso_id };
	struct dso *dso = machine__dso(namer->machine, (u32)code.dso_id);
	struct pointer_flow *flow =
		dso__uses_kallsyms(dso) ? NULL : data_cache__pointer_flow(namer->data, code);
	struct pointee pointee;
	struct data_path path;

	if (!flow)
		return NULL;

	const struct effect *call = pointer_flow__effect_at(flow, dso__address(dso, code.offset));
	u8 first = pointer_flow__architecture(flow)->arguments[0];

	if (call->kind != EFFECT_CALL || !pointer_flow__pointee(flow, call, first, &pointee) ||
	    !data_path__find(&path, &pointee.place, is_start_of_lock) ||
	    taking_of(&path.steps[path.count - 1]) != taking)
		return NULL;
	return name_member(namer, &path);
}
