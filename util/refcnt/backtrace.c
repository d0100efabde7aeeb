// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/backtrace.h"

#include <ctype.h>
#include <dwarf.h>
#include <fnmatch.h>

#include "base/str.h"
#include "base/text.h"
#include "symbol/demangle.h"
#include "symbol/dwarf/data_type.h"

enum {
	DEEPEST_BASE = 8
};

void backtraces__exit(struct backtraces *backtraces)
{
	map__for_each(entry, &backtraces->by_stack) {
		vector__exit(&entry->value->frames);
		free(entry->value);
	}
	backtrace_by_stack__exit(&backtraces->by_stack);
	interner__exit(&backtraces->texts);
	file_names__exit(&backtraces->files);
}

static void add_frame(struct backtraces *backtraces, struct backtrace *backtrace,
		      const struct source_frame *frame, const struct binary *binary, u64 address)
{
	const struct source_line *source = &frame->source;
	const char *function = frame->function ?: "??";
	AUTO_FREE char *place =
		source->file ? xasprintf("%s (%s:%u)", function,
					 file_names__short(&backtraces->files, source->file),
					 source->line)
			     : xasprintf("%s (%s+%#" PRIx64 ")", function,
					 basename(binary->path ?: "??"), address);
	AUTO_STRBUF escaped = { 0 };

	text__add(&escaped, place);
	vector__push(
		&backtrace->frames,
		(struct traced_frame){
			.function = interner__string(&backtraces->texts, frame->function ?: place),
			.place = interner__string(&backtraces->texts, strbuf__text(&escaped)),
			.scope = frame->scope,
			.is_in_library = !frame->scope.unit && strstr(binary->path ?: "", ".so"),
		});
}

static bool is_start_up(const char *function)
{
	static const char *const names[] = {
		"_start",
		"__libc_start_main",
		"__libc_start_main_impl",
		"__libc_start_call_main",
		"start_thread",
		"clone",
		"clone3",
		"__clone",
		"__clone3",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(function, names[i]))
			return true;
	}
	return !strncmp(function, "?? (libc.so", strlen("?? (libc.so"));
}

static bool is_word(const char *name, const char *start, const char *word)
{
	const char *end = start + strlen(word);

	return !strncasecmp(start, word, strlen(word)) && !islower(*end) &&
	       (start == name || !isalpha(start[-1]) || isupper(*start));
}

/* As dso__get, get_task, Object::AddRef, or a member of a smart pointer's template. */
static bool is_named_as_wrapper(const char *name)
{
	static const char *const verbs[] = {
		"get",	  "put",     "ref",    "unref",	 "zput",
		"retain", "release", "incref", "decref", "init",
	};
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		size_t verb = strlen(verbs[i]);

		if (verb <= length && is_word(name, name + length - verb, verbs[i]))
			return true;
	}
	return is_word(name, name, "get") || is_word(name, name, "put") || strstr(name, ">::");
}

static void resolve(struct backtraces *backtraces, struct backtrace *backtrace,
		    const struct interned *stack)
{
	const uintptr_t *returns = (const uintptr_t *)stack->bytes;
	AUTO_FREE frame_list frames = { 0 };
	bool starts_at_entry = false;

	for (size_t i = 0; i < stack->size / sizeof(*returns); i++) {
		const struct located_code code =
			backtraces->locator.locate(backtraces->locator.context, returns[i] - 1);
		struct binary *binary = code.binary;
		u64 address = code.address;

		frames.count = 0;
		if (i)
			frames__of_tail_calls(binary, address + 1,
					      vector__last(&backtrace->frames)->function, &frames);
		frames__at(binary, address, &frames);
		starts_at_entry |= code.is_entry;
		vector__for_each(frame, &frames) {
			if (!code.is_entry || frame == vector__last(&frames))
				add_frame(backtraces, backtrace, frame, binary, address);
		}
	}
	while (backtrace->frames.count > 1 &&
	       is_start_up(vector__last(&backtrace->frames)->function))
		backtrace->frames.count--;
	backtrace->starts_in_wrapper =
		backtrace->frames.count > 1 &&
		(starts_at_entry || is_named_as_wrapper(backtrace->frames.items[0].function));
	/*
	 * A wrapper that was inlined in part shows twice in a row, but a probe stands in only one.
	 */
	for (size_t i = starts_at_entry ? 1 : 2;
	     backtrace->starts_in_wrapper && i < backtrace->frames.count; i++)
		backtrace->is_nested |=
			backtrace->frames.items[i].function == backtrace->frames.items[0].function;
}

DEFINE_MAP(code_address_set, u64, bool);

void backtraces__add_files(struct backtraces *backtraces)
{
	GUARD(code_address_set__exit) struct code_address_set calls = { 0 };
	AUTO_FREE frame_list frames = { 0 };

	vector__for_each(stack, &backtraces->stacks->by_id) {
		const uintptr_t *returns = (const uintptr_t *)(*stack)->bytes;

		for (size_t i = 0; i < (*stack)->size / sizeof(*returns); i++)
			code_address_set__at(&calls, returns[i] - 1);
	}
	map__for_each(call, &calls) {
		const struct located_code code =
			backtraces->locator.locate(backtraces->locator.context, call->key);

		frames__at(code.binary, code.address, &frames);
	}
	vector__for_each(frame, &frames)
		file_names__add(&backtraces->files, frame->source.file);
}

const struct backtrace *backtraces__of(struct backtraces *backtraces, u32 stack)
{
	struct backtrace **backtrace = backtrace_by_stack__at(&backtraces->by_stack, stack);

	if (!*backtrace) {
		*backtrace = xcalloc(1, sizeof(**backtrace));
		resolve(backtraces, *backtrace, backtraces->stacks->by_id.items[stack]);
	}
	return *backtrace;
}

const char *backtraces__name_variable(struct backtraces *backtraces, u64 address)
{
	const struct located_code place =
		backtraces->locator.locate(backtraces->locator.context, address);
	struct binary *binary = place.binary;
	const struct symbol *variable =
		symbol_table__at(&binary->symbols, SYMBOL_VARIABLE, place.address);
	AUTO_STRBUF name = { 0 };

	text__add(&name, variable ? demangle_briefly(variable->raw_name, &backtraces->texts)
				  : basename(binary->path ?: "??"));
	if (!variable)
		strbuf__printf(&name, "+%#" PRIx64, place.address);
	return interner__string(&backtraces->texts, strbuf__text(&name));
}

bool place__is_listed(const char *place, const char *patterns)
{
	const char *bracket = place ? strrchr(place, '(') : NULL;

	if (!patterns || !bracket || bracket == place)
		return false;

	AUTO_FREE char *function = xstrndup(place, (size_t)(bracket - place) - 1);
	AUTO_FREE char *line = xstrndup(bracket + 1, strcspn(bracket + 1, ")"));

	str__for_each_piece(pattern, patterns, ",") {
		pattern += strspn(pattern, " ");
		if (!fnmatch(pattern, function, 0) || !fnmatch(pattern, line, 0) ||
		    !fnmatch(pattern, place, 0))
			return true;
	}
	return false;
}

void backtrace__print(const struct backtrace *backtrace, const char *indent, FILE *out)
{
	vector__for_each(frame, &backtrace->frames)
		fprintf(out, "%s%s\n", indent, frame->place);
}

/* Moves @die to its type, through typedefs and qualifiers. Returns its tag, or 0 for void. */
static int enter_type(Dwarf_Die *die)
{
	return data_type__of(die, die) ? data_type__peel(die, die) : 0;
}

static bool is_struct(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
}

/* Moves @type to that of its base class or first member. Returns its tag, or 0 if it has none. */
static int enter_base(Dwarf_Die *type)
{
	Dwarf_Die child;

	for (int end = dwarf_child(type, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_inheritance ||
		    (tag == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration))) {
			*type = child;
			return enter_type(type);
		}
	}
	return 0;
}

/*
 * The object may be the base of what is pointed to. Where a struct is opaque, its size is not
 * known.
 */
static bool points_to_object(Dwarf_Die die, size_t size)
{
	if (!die.addr || enter_type(&die) != DW_TAG_pointer_type)
		return false;

	int tag = enter_type(&die);

	if (!tag)
		return true;
	for (size_t depth = 0; is_struct(tag) && depth < DEEPEST_BASE; depth++) {
		if (dwarf_bytesize(&die) < 0 || (size_t)dwarf_bytesize(&die) == size)
			return true;
		tag = enter_base(&die);
	}
	return false;
}

/* A smart pointer's members act for their caller. So may a library of which nothing is known. */
static bool acts_for_caller(const struct traced_frame *frame, enum operation_kind kind, size_t size)
{
	return strstr(frame->function, ">::") ||
	       (kind != OPERATION_PUT &&
		(frame->is_in_library || points_to_object(code_scope__entry(frame->scope), size)));
}

/* A function that builds a tree by calling itself does not return the objects that lie deeper. */
static bool is_called_again(const struct traced_frame *frames, size_t caller)
{
	for (size_t i = 0; i + 1 < caller; i++) {
		if (frames[i].function == frames[caller].function)
			return true;
	}
	return false;
}

/*
 * What a callback returns, such as a thread's function, goes to a library that did not ask for it.
 */
static bool is_callback(const struct traced_frame *frames, size_t frame)
{
	return !frames[frame].is_in_library && frames[frame + 1].is_in_library;
}

size_t backtrace__owner(const struct backtrace *backtrace, enum operation_kind kind, size_t size)
{
	const struct traced_frame *frames = backtrace->frames.items;
	size_t owner = backtrace->starts_in_wrapper;

	while (owner + 1 < backtrace->frames.count && acts_for_caller(&frames[owner], kind, size) &&
	       !is_callback(frames, owner) &&
	       !(kind == OPERATION_INIT && is_called_again(frames, owner + 1)))
		owner++;
	return owner;
}

size_t backtrace__shared_depth(const struct backtrace *a, const struct backtrace *b)
{
	size_t depth = 0;

	while (depth < MIN(a->frames.count, b->frames.count)) {
		const struct traced_frame *in_a = vector__last(&a->frames) - depth;
		const struct traced_frame *in_b = vector__last(&b->frames) - depth;

		if (in_a->function != in_b->function)
			break;
		depth++;
		if (in_a->place != in_b->place)
			break;
	}
	return depth;
}
