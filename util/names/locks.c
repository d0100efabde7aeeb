// SPDX-License-Identifier: GPL-2.0-only
#include "names/locks.h"

#include "code/function.h"
#include "names/data_cache.h"
#include "runtime/runtime.h"

enum {
	LONGEST_INSTRUCTION = 15
};

DEFINE_MAP(uses_by_variable, const struct symbol *, u32);

static const char *name_static(struct namer *namer, const struct static_variable *variable)
{
	AUTO_STRBUF text = { 0 };

	strbuf__puts(&text, variable->name);
	data_path__add_text(&variable->path, 0, &text);
	if (!variable->path.count && variable->offset)
		strbuf__printf(&text, "+%#" PRIx64, variable->offset);
	return interner__string(&namer->texts, strbuf__text(&text));
}

const char *namer__static_lock(struct namer *namer, const struct address_space *space, u64 address,
			       u64 time)
{
	struct static_variable variable;

	if (!data_cache__find_variable(namer->data, space, address, time, data_step__is_lock,
				       &variable))
		return NULL;
	return name_static(namer, &variable);
}

/* Rust's Mutex holds its data too, so a pointer into one need not point at the lock. */
static bool is_start_of_lock(struct data_step *step, u64 within)
{
	return !within && data_step__is_lock(step, 0);
}

static bool find_lock(const struct pointee *pointee, struct data_path *path)
{
	return data_path__find(path, &pointee->place, is_start_of_lock) &&
	       data_path__find(path, &pointee->place, data_step__is_lock);
}

/* A program's own wrapping of a lock would give all its locks one name. */
static bool is_mere_lock(struct data_step *step, u64 lock_size)
{
	AUTO_STRBUF name = { 0 };

	return step->size == lock_size ||
	       (data_type__add_name(&step->type, &name) && strcasestr(name.bytes, "mutex"));
}

/*
 * Names the end of @path after its variable, or else after the innermost type of the program's that
 * has it as a member: unlike the outermost, that is the same by whichever pointer it is reached.
 */
static bool add_owned_name(struct data_path *path, u64 lock_size, struct strbuf *text)
{
	if (path->steps[0].name) {
		strbuf__puts(text, path->steps[0].name);
		data_path__add_text(path, 0, text);
		return true;
	}
	for (size_t i = path->count; i-- > 1;) {
		struct data_step *member = &path->steps[i], *owner = member - 1;

		if (!member->is_element && !member->is_folded && !is_mere_lock(owner, lock_size) &&
		    data_type__add_name(&owner->type, text)) {
			data_path__add_text(path, i - 1, text);
			return true;
		}
	}
	return false;
}

static bool add_source_name(const struct pointee *pointee, struct strbuf *text)
{
	struct data_path path;

	if (!pointee->source.type.addr)
		return false;
	data_path__find(&path, &pointee->source, NULL);

	/* A type that holds only the pointer is a guard, or a handle. */
	if (!path.count || !add_owned_name(&path, sizeof(u64), text))
		return false;
	if (pointee->stride)
		strbuf__puts(text, "[]");
	return true;
}

static bool add_lock_name(const struct pointee *pointee, struct data_path *path,
			  struct strbuf *text)
{
	struct data_step *lock = &path->steps[path->count - 1];

	if (add_owned_name(path, lock->size, text) || add_source_name(pointee, text))
		return true;

	/* In Rust, a lock's type tells what it guards. */
	return data_type__add_name(&lock->type, text) && strchr(text->bytes, '<');
}

/*
 * The lock is the first argument, or the second where the first is a guard under construction on
 * the stack. Other registers may hold what earlier code left there.
 */
static bool find_argument(struct pointer_flow *flow, const struct effect *call,
			  struct pointee *pointee, struct data_path *path)
{
	const u8 *arguments = pointer_flow__architecture(flow)->arguments;

	if (pointer_flow__pointee(flow, call, arguments[0], pointee) && find_lock(pointee, path))
		return true;
	return pointer_flow__is_on_stack(flow, call, arguments[0]) &&
	       pointer_flow__pointee(flow, call, arguments[1], pointee) && find_lock(pointee, path);
}

/* A wait on one sleeps on it and then on its mutex, and the call does not tell which is meant. */
static bool ends_in_condition(struct data_path *path)
{
	return runtimes__have_type(CONDITION_TYPES, &path->steps[path->count - 1].type);
}

const char *namer__lock_argument(struct namer *namer, struct location return_address)
{
	const struct location code = { return_address.offset - 1, return_address.dso_id };
	u64 address = dso__address(machine__dso(namer->machine, (u32)code.dso_id), code.offset);
	struct pointer_flow *flow = data_cache__pointer_flow(namer->data, code);
	AUTO_STRBUF text = { 0 };
	struct pointee pointee;
	struct data_path path;

	if (!flow)
		return NULL;

	const struct effect *call = pointer_flow__effect_at(flow, address);
	bool is_named = call->kind == EFFECT_CALL && find_argument(flow, call, &pointee, &path) &&
			!ends_in_condition(&path) && add_lock_name(&pointee, &path, &text);

	return is_named ? interner__string(&namer->texts, text.bytes) : NULL;
}

/* An instruction that has the variable's address in it needs no DWARF. */
static bool find_static_operand(struct namer *namer, u32 dso_id, u64 address,
				struct static_variable *variable)
{
	const struct symbol bounds = { .start = address, .end = address + LONGEST_INSTRUCTION };
	AUTO_DECODED_FUNCTION code = { 0 };

	decoded_function__read(&code, dso__binary(machine__dso(namer->machine, dso_id)), &bounds);
	return code.effects.count && code.effects.items->is_link_address &&
	       data_cache__variable_at(namer->data, dso_id, code.effects.items->displacement,
				       data_step__is_lock, variable);
}

static bool find_operand(struct pointer_flow *flow, u64 address, struct pointee *pointee)
{
	const struct effect *effect = pointer_flow__effect_at(flow, address);

	if (effect->kind != EFFECT_CALL)
		return pointer_flow__accessed(flow, address, pointee);
	return pointer_flow__pointee(flow, effect, pointer_flow__architecture(flow)->arguments[0],
				     pointee);
}

const char *namer__lock_operand(struct namer *namer, struct location code)
{
	u64 address = dso__address(machine__dso(namer->machine, (u32)code.dso_id), code.offset);
	struct static_variable variable;

	if (find_static_operand(namer, (u32)code.dso_id, address, &variable))
		return name_static(namer, &variable);

	struct pointer_flow *flow = data_cache__pointer_flow(namer->data, code);
	AUTO_STRBUF text = { 0 };
	struct pointee pointee;
	struct data_path path;

	if (!flow || !find_operand(flow, address, &pointee))
		return NULL;
	data_path__find(&path, &pointee.place, data_step__is_lock);
	if (!path.count || !add_owned_name(&path, path.steps[path.count - 1].size, &text))
		return NULL;
	return interner__string(&namer->texts, text.bytes);
}

const char *namer__variable_of_function(struct namer *namer, struct dso *dso, u64 address)
{
	GUARD(uses_by_variable__exit) struct uses_by_variable uses = { 0 };
	const struct symbol *function = dso__function_at(dso, address), *best = NULL;
	AUTO_DECODED_FUNCTION code = { 0 };
	u32 most = 1; /* one use alone may be of anything */

	if (function)
		decoded_function__read(&code, dso__binary(dso), function);
	vector__for_each(effect, &code.effects) {
		const struct symbol *variable =
			effect->is_link_address ? dso__variable_at(dso, effect->displacement)
						: NULL;

		if (variable && ++*uses_by_variable__at(&uses, variable) > most) {
			best = variable;
			most++;
		}
	}
	return best ? interner__string(&namer->texts, dso__symbol_name(dso, best)) : NULL;
}
