// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_namer.h"

#include "session/static_data.h"
#include "symbol/statics.h"

DEFINE_MAP(names_by_location, struct location, const char *);

struct lock_namer {
	const struct machine *machine;
	struct statics *statics; /* by dso */
	struct names_by_location variables, calls;
	struct interner names;
};

struct lock_namer *lock_namer__new(const struct machine *machine)
{
	struct lock_namer *namer = xcalloc(1, sizeof(*namer));

	namer->machine = machine;
	namer->statics = xcalloc(machine__dso_count(machine), sizeof(*namer->statics));
	return namer;
}

void lock_namer__delete(struct lock_namer *namer)
{
	if (!namer)
		return;
	for (size_t i = 0; i < machine__dso_count(namer->machine); i++)
		statics__exit(&namer->statics[i]);
	free(namer->statics);
	names_by_location__exit(&namer->variables);
	names_by_location__exit(&namer->calls);
	interner__exit(&namer->names);
	free(namer);
}

static struct statics *statics_of(struct lock_namer *namer, u32 dso_id)
{
	namer->statics[dso_id].binary = dso__binary(machine__dso(namer->machine, dso_id));
	return &namer->statics[dso_id];
}

static bool is_in_lock(struct data_step *step, u64 within)
{
	static const char *const locks[] = {
		"pthread_mutex_t",
		"pthread_rwlock_t",
		"pthread_cond_t",
		"pthread_barrier_t",
		"pthread_once_t",
		"sem_t",
		"mtx_t",
		"cnd_t",
		"mutex",
		"recursive_mutex",
		"timed_mutex",
		"recursive_timed_mutex",
		"shared_mutex",
		"shared_timed_mutex",
		"condition_variable",
		"condition_variable_any",
		"counting_semaphore",
		"once_flag",
		"Mutex",
		"RwLock",
		"Condvar",
		"Barrier",
		"Once",
		"RawMutex",
		"RawRwLock",
		NULL,
	};

	return within < step->size && data_type__is_one_of(&step->type, locks);
}

/* A symbol has the namespaces that DWARF's name lacks, but C's may have a suffix: "lock.0". */
static const char *variable_name(struct dso *dso, const struct symbol *symbol, const char *plain)
{
	const char *name = dso__symbol_name(dso, symbol);

	return strstr(name, "::") ? name : plain;
}

static const char *name_variable(struct lock_namer *namer, u32 dso_id, u64 address)
{
	struct dso *dso = machine__dso(namer->machine, dso_id);
	const struct symbol *symbol = dso__variable_at(dso, address);
	AUTO_STRBUF text = { 0 };
	struct data_place place;
	struct data_path path;

	if (!symbol)
		return NULL;
	if (statics__place(statics_of(namer, dso_id), address, &place)) {
		data_path__find(&path, &place, is_in_lock);
		strbuf__puts(&text, variable_name(dso, symbol, place.variable));
		data_path__add_text(&path, &text);
	} else {
		strbuf__puts(&text, dso__symbol_name(dso, symbol));
		if (address != symbol->start)
			strbuf__printf(&text, "+%#" PRIx64, address - symbol->start);
	}
	return interner__string(&namer->names, strbuf__text(&text));
}

const char *lock_namer__by_address(struct lock_namer *namer, const struct address_space *space,
				   u64 address, u64 time)
{
	struct location key;
	const struct mapping *code =
		static_data__locate(space, address, resolver__time(time), &key.offset);

	if (!code)
		return NULL;
	key.dso_id = code->dso_id;

	const char **name = names_by_location__at(&namer->variables, key);

	return *name = *name ?: name_variable(namer, code->dso_id, key.offset);
}

const char *lock_namer__by_call(struct lock_namer *namer UNUSED,
				struct location return_address UNUSED)
{
	return NULL;
}
