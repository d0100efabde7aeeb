// SPDX-License-Identifier: GPL-2.0-only
#include "names/data.h"

#include "base/str.h"
#include "names/data_cache.h"
#include "runtime/runtime.h"

enum {
	LARGEST_RECORD = 256, /* a larger symbol without a type is taken for an array */
	LONGEST_INSTRUCTION = 15,
	MOST_ATOMIC_ARGUMENTS = 3,
};

static bool is_indivisible(struct data_step *step, u64 within)
{
	return data_step__is_lock(step, within) ||
	       (within < step->size && runtimes__have_type(ATOMIC_TYPES, &step->type));
}

static const char *intern_path(struct namer *namer, const struct strbuf *text)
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

static const char *element_type_of(struct namer *namer, struct data_path *path)
{
	AUTO_STRBUF name = { 0 };
	size_t at = path->count - 1;

	while (at && !path->steps[at].is_element)
		at--;
	if (!at || at == path->count - 1 || data_type__is_wrapper(&path->steps[at].type) ||
	    !data_type__add_name(&path->steps[at].type, &name))
		return NULL;
	return interner__string(&namer->texts, name.bytes);
}

/* The @size bytes at @offset in the path's first step are taken to be at address 0. */
static struct data_name spell(struct namer *namer, struct data_path *path, u64 offset, u64 size,
			      struct spelling spelling)
{
	struct data_step *last = &path->steps[path->count - 1];
	AUTO_STRBUF pattern = { 0 };
	AUTO_STRBUF member = { 0 };

	if (spelling.is_element) {
		strbuf__puts(&pattern, "[]");
		strbuf__puts(&member, "[]");
	}
	data_path__add_text(path, spelling.after, &pattern);
	data_path__add_indexed_text(path, spelling.after, &member);
	data_path__add_bit_fields(path, offset, MAX(size, 1), &pattern);
	data_path__add_bit_fields(path, offset, MAX(size, 1), &member);
	return (struct data_name){
		.is_lock = data_step__is_lock(last, 0),
		.element_type = element_type_of(namer, path),
		.object = interner__string(&namer->texts, spelling.object),
		.member = intern_path(namer, spelling.has_indices ? &member : &pattern),
		.pattern = intern_path(namer, &pattern),
		.start = last->offset - offset,
		.size = last->size,
	};
}

static struct data_name name_variable(struct namer *namer, struct static_variable *variable,
				      u64 size)
{
	struct data_name name = { .object = interner__string(&namer->texts, variable->name) };
	AUTO_STRBUF offset = { 0 };

	if (variable->path.count)
		return spell(namer, &variable->path, variable->offset, size,
			     (struct spelling){ variable->name, .has_indices = true });
	if (variable->offset || variable->size > sizeof(u64))
		strbuf__printf(&offset, "+0x%" PRIx64, variable->offset);
	name.member = intern_path(namer, &offset);
	name.pattern =
		variable->size > LARGEST_RECORD ? interner__string(&namer->texts, "") : name.member;
	return name;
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

static struct data_name name_pointee(struct namer *namer, const struct pointee *pointee,
				     u64 access_size)
{
	const struct data_place *place = &pointee->place;
	struct spelling spelling = { 0 };
	AUTO_STRBUF type = { 0 };
	struct data_path path;

	data_path__find(&path, place, is_indivisible);
	if (place->variable || !path.count ||
	    (pointee->stride && !data_path__repeats_every(&path, pointee->stride)))
		return (struct data_name){ 0 };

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
		return (struct data_name){ 0 };
	}

	struct data_name name = spell(namer, &path, place->offset, access_size, spelling);

	if (pointee->stride && !name.element_type && !spelling.is_element &&
	    spelling.object != place->alias)
		name.element_type = name.object;
	name.is_pointer_name = spelling.object == place->alias;
	name.whole = *place;
	return name;
}

struct data_name namer__typed_data(struct namer *namer, const struct data_place *place, u64 size)
{
	return name_pointee(namer, &(struct pointee){ .place = *place }, size);
}

struct data_name namer__argument(struct namer *namer, struct location call)
{
	struct pointer_flow *flow = data_cache__pointer_flow(namer->data, call);
	u64 address = dso__address(machine__dso(namer->machine, (u32)call.dso_id), call.offset);
	const struct effect *effect = flow ? pointer_flow__effect_at(flow, address) : NULL;
	struct pointee pointee;

	if (!effect || effect->kind != EFFECT_CALL)
		return (struct data_name){ 0 };

	/* An atomic that is out of line takes its operands first, and the address after them. */
	for (size_t i = 0; i < MOST_ATOMIC_ARGUMENTS; i++) {
		if (pointer_flow__pointee(flow, effect,
					  pointer_flow__architecture(flow)->arguments[i], &pointee))
			return name_pointee(namer, &pointee, 0);
	}
	return (struct data_name){ 0 };
}

/* Hardware may blame a neighbouring instruction, and analysing a function is slow. */
static bool accesses_data(struct dso *dso, u64 address)
{
	const struct symbol bounds = { .start = address, .end = address + LONGEST_INSTRUCTION };
	AUTO_DECODED_FUNCTION code = { 0 };
	bool accesses = false;

	decoded_function__read(&code, dso__binary(dso), &bounds);
	vector__for_each(effect, &code.effects) {
		bool is_spill = effect->base == code.architecture->stack_pointer &&
				effect->index == REGISTER_NONE;

		accesses |= effect->address == address && (effect->loads || effect->stores) &&
			    !is_spill;
	}
	return accesses;
}

static struct data_name name_accessed(struct namer *namer, struct location code, u64 size)
{
	struct dso *dso = machine__dso(namer->machine, (u32)code.dso_id);
	u64 address = dso__address(dso, code.offset);
	struct pointer_flow *flow =
		accesses_data(dso, address) ? data_cache__pointer_flow(namer->data, code) : NULL;
	struct pointee pointee;

	if (!flow || !pointer_flow__accessed(flow, address, &pointee))
		return (struct data_name){ 0 };
	return name_pointee(namer, &pointee, size);
}

struct data_name namer__data(struct namer *namer, const struct address_space *space, u64 time,
			     struct data_access access)
{
	struct static_variable variable;
	struct data_name name;

	if (data_cache__find_variable(namer->data, space, access.address, time, is_indivisible,
				      &variable)) {
		name = name_variable(namer, &variable, access.size);
		name.is_static = true;
	} else {
		bool is_new;
		struct data_name *accessed =
			data_by_code__claim(&namer->data->accessed, access.code, &is_new);

		if (is_new)
			*accessed = name_accessed(namer, access.code, access.size);
		name = *accessed;
	}
	if (!name.object)
		name.member = name.pattern = interner__string(&namer->texts, "");
	name.start += access.address;
	return name;
}

const char *namer__kernel_variable(struct namer *namer, u64 address)
{
	const struct mapping *mapping =
		address_space__search(machine__kernel_space(namer->machine), address, UINT64_MAX)
			.mapping;
	struct dso *dso = mapping ? mapping->dso : machine__kernel(namer->machine);
	const struct symbol *variable = dso__variable_at(dso, dso__address(dso, address));

	return variable ? interner__string(&namer->texts, variable->raw_name) : NULL;
}
