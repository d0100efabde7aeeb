// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/objects.h"

#include "base/str.h"
#include "session/static_data.h"
#include "symbol/pointer_flow.h"

enum {
	LARGEST_RECORD = 256, /* a larger symbol without a type is taken for an array */
	LONGEST_INSTRUCTION = 15,
};

DEFINE_MAP(flows_by_function, struct location, struct pointer_flow *);
DEFINE_MAP(data_by_code, struct location, struct datum);

struct data_namer {
	struct static_data data;
	struct flows_by_function flows;
	struct data_by_code accessed; /* each starts as if its instruction's address were 0 */
	struct interner texts;
};

struct data_namer *data_namer__new(const struct machine *machine)
{
	struct data_namer *namer = xcalloc(1, sizeof(*namer));

	static_data__init(&namer->data, machine);
	return namer;
}

void data_namer__delete(struct data_namer *namer)
{
	if (!namer)
		return;
	vector__for_each(entry, &namer->flows.entries)
		pointer_flow__delete(entry->value);
	flows_by_function__exit(&namer->flows);
	data_by_code__exit(&namer->accessed);
	static_data__exit(&namer->data);
	interner__exit(&namer->texts);
	free(namer);
}

static bool is_indivisible(struct data_step *step, u64 within)
{
	static const char *const atomics[] = {
		"atomic",    "atomic_flag", "__atomic_base", "atomic_t", "atomic64_t",
		"Atomic",    "AtomicBool",  "AtomicPtr",     "AtomicI8", "AtomicI16",
		"AtomicI32", "AtomicI64",   "AtomicIsize",   "AtomicU8", "AtomicU16",
		"AtomicU32", "AtomicU64",   "AtomicUsize",   NULL,
	};

	return data_step__is_lock(step, within) ||
	       (within < step->size && data_type__is_one_of(&step->type, atomics));
}

static const char *intern_path(struct data_namer *namer, const struct strbuf *text)
{
	const char *path = strbuf__text(text);

	return interner__string(&namer->texts, path + (path[0] == '.'));
}

/* How the steps of a path are spelled. */
struct spelling {
	const char *object;
	size_t after; /* the step that the object stands for */
	bool is_element, has_indices;
};

/* The byte at @offset in the path's first step is taken to be at address 0. */
static struct datum spell(struct data_namer *namer, const struct data_path *path, u64 offset,
			  struct spelling spelling)
{
	const struct data_step *last = &path->steps[path->count - 1];
	AUTO_STRBUF pattern = { 0 };
	AUTO_STRBUF member = { 0 };

	if (spelling.is_element) {
		strbuf__puts(&pattern, "[]");
		strbuf__puts(&member, "[]");
	}
	data_path__add_text(path, spelling.after, &pattern);
	data_path__add_indexed_text(path, spelling.after, &member);
	return (struct datum){
		.object = interner__string(&namer->texts, spelling.object),
		.member = intern_path(namer, spelling.has_indices ? &member : &pattern),
		.pattern = intern_path(namer, &pattern),
		.start = last->offset - offset,
		.size = last->size,
	};
}

static struct datum name_variable(struct data_namer *namer, const struct static_variable *variable)
{
	struct datum datum = { .object = interner__string(&namer->texts, variable->name) };
	AUTO_STRBUF offset = { 0 };

	if (variable->path.count)
		return spell(namer, &variable->path, variable->offset,
			     (struct spelling){ variable->name, .has_indices = true });
	if (variable->offset || variable->size > sizeof(u64))
		strbuf__printf(&offset, "+0x%" PRIx64, variable->offset);
	datum.member = intern_path(namer, &offset);
	datum.pattern = variable->size > LARGEST_RECORD ? interner__string(&namer->texts, "")
							: datum.member;
	return datum;
}

/* The outermost type that has a name, and a member that the source spells. */
static bool find_owner(struct data_path *path, size_t *owner, struct strbuf *name)
{
	for (*owner = 0; *owner + 1 < path->count; ++*owner) {
		struct data_step *step = &path->steps[*owner];

		if (step[1].is_element)
			continue;

		/* A member may lie in a base class, or in an anonymous union. */
		size_t next = *owner + 1;

		while (next + 1 < path->count && !path->steps[next].name &&
		       !path->steps[next].is_element)
			next++;
		if (!path->steps[next].is_folded && !path->steps[next].is_element &&
		    !data_type__is_wrapper(&step->type) && data_type__add_name(&step->type, name))
			return true;
	}
	return false;
}

/* The type of a lock or an atomic says a little; that of a number says nothing. */
static bool add_bare_type(struct data_step *step, struct strbuf *name)
{
	AUTO_STRBUF type = { 0 };

	if (!is_indivisible(step, 0) || !data_type__add_name(&step->type, &type))
		return false;

	const char *arguments = str__after(type.bytes, "__atomic_base");

	strbuf__printf(name, "%s%s", arguments ? "atomic" : "", arguments ?: type.bytes);
	return true;
}

static struct datum name_pointee(struct data_namer *namer, const struct pointee *pointee)
{
	const struct data_place *place = &pointee->place;
	struct spelling spelling = { 0 };
	AUTO_STRBUF type = { 0 };
	struct data_path path;

	data_path__find(&path, place, is_indivisible);
	if (place->variable || !path.count ||
	    (pointee->stride && !data_path__repeats_every(&path, pointee->stride)))
		return (struct datum){ 0 };

	if (find_owner(&path, &spelling.after, &type)) {
		u64 size = path.steps[spelling.after].size;

		spelling.object = type.bytes;
		spelling.has_indices = size && pointee->stride % size == 0;
	} else if (place->alias) {
		spelling =
			(struct spelling){ place->alias,
					   .is_element = path.count == 1 ||
							 !path.steps[path.count - 1].is_element };
	} else if (add_bare_type(&path.steps[path.count - 1], &type)) {
		spelling = (struct spelling){ type.bytes, .after = path.count - 1 };
	} else {
		return (struct datum){ 0 };
	}
	return spell(namer, &path, place->offset, spelling);
}

/* Hardware may blame a neighbouring instruction, and analysing a function is slow. */
static bool accesses_data(struct dso *dso, u64 address)
{
	const struct symbol instruction = { .start = address,
					    .end = address + LONGEST_INSTRUCTION };
	AUTO_MACHINE_CODE code = { 0 };
	AUTO_FREE effect_list effects = { 0 };
	struct error *error = dso__read_code(dso, &instruction, &code);
	const struct architecture *architecture = error ? NULL : architecture__of(&code);
	bool accesses = false;

	if (architecture)
		architecture->decode(&code, &effects);
	for (size_t i = 0; i < effects.count && effects.items[i].address == address; i++) {
		const struct effect *effect = &effects.items[i];
		bool is_spill = effect->base == architecture->stack_pointer &&
				effect->index == REGISTER_NONE;

		accesses |= (effect->loads || effect->stores) && !is_spill;
	}
	error__free(error);
	return accesses;
}

static struct datum name_accessed(struct data_namer *namer, struct location code)
{
	struct dso *dso = machine__dso(namer->data.machine, (u32)code.dso_id);
	u64 address = dso__address(dso, code.offset);
	const struct symbol *function = dso__function_at(dso, address);
	struct pointee pointee;

	if (!function || !accesses_data(dso, address))
		return (struct datum){ 0 };

	struct location key = { function->start, code.dso_id };
	bool is_new;
	struct pointer_flow **flow = flows_by_function__claim(&namer->flows, key, &is_new);

	if (is_new)
		*flow = pointer_flow__new(static_data__of(&namer->data, (u32)code.dso_id), address);
	if (!*flow || !pointer_flow__accessed(*flow, address, &pointee))
		return (struct datum){ 0 };
	return name_pointee(namer, &pointee);
}

struct datum data_namer__name(struct data_namer *namer, const struct address_space *space, u64 time,
			      u64 address, struct location code)
{
	struct static_variable variable;
	struct datum datum;
	u64 link_address;
	const struct mapping *owner =
		static_data__locate(space, address, resolver__time(time), &link_address);

	if (owner && static_data__find(&namer->data, owner->dso_id, link_address, is_indivisible,
				       &variable)) {
		datum = name_variable(namer, &variable);
		datum.is_static = true;
	} else {
		bool is_new;
		struct datum *accessed = data_by_code__claim(&namer->accessed, code, &is_new);

		if (is_new)
			*accessed = name_accessed(namer, code);
		datum = *accessed;
	}
	if (!datum.object)
		datum.member = datum.pattern = interner__string(&namer->texts, "");
	datum.start += address;
	return datum;
}
