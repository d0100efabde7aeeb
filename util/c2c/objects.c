// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/objects.h"

#include "base/str.h"
#include "names/own_code.h"
#include "runtime/runtime.h"

static const char *const kernel_helper_files[] = { "*include/asm*", "*include/linux/atomic/*",
						   "*include/linux/spinlock*",
						   "*include/linux/refcount.h",
						   "*kernel/locking/*" };

void object_namer__exit(struct object_namer *objects)
{
	access_sites__exit(&objects->sites);
	facts_by_block__exit(&objects->blocks);
}

static struct namer *namer_of(const struct object_namer *objects)
{
	return &objects->evidence->input->namer;
}

/* Returns NULL if all the frames are a library's. */
static const struct stack_frame *find_own_frame(const source_stack *frames)
{
	if (frames->items->dso->identity.kind != DSO_KERNEL)
		return source_stack__find_own_frame(frames);
	vector__for_each(frame, frames) {
		if (!STR_MATCHES_ANY(kernel_helper_files, frame->source.file))
			return frame->dso == frames->items->dso ? frame : NULL;
	}
	return NULL;
}

static bool is_scheduler(const struct stack_frame *frame)
{
	return runtimes__match(SCHEDULER_BINARIES, frame->dso->name) ||
	       runtimes__match(SCHEDULER_FUNCTIONS, frame->function);
}

static enum language language_of(struct stack_frame frame)
{
	Dwarf_Die function = code_scope__entry(frame.scope);

	if (function.addr)
		return die__language(&function);

	const struct runtime *runtime = runtimes__find(frame.dso);

	if (runtime && runtime->language)
		return runtime->language;
	return strstr(frame.function ?: "", "::") ? LANGUAGE_CPP : LANGUAGE_C;
}

static struct access_site describe_site(struct namer *namer, struct access_site_key key)
{
	AUTO_FREE source_stack frames = { 0 };

	if (key.stack)
		namer__expand_stack(namer, key.stack, &frames);
	else
		namer__expand_code(namer, key.code, &frames);

	const struct stack_frame *own = find_own_frame(&frames);
	struct access_site site = { own ? *own : *frames.items,
				    .is_in_library = !own || own->depth };
	const struct symbol *function = dso__function_at(site.frame.dso, site.frame.address);

	site.language = language_of(site.frame);
	site.parallel_region =
		function ? runtimes__matching(PARALLEL_REGIONS, function->raw_name) : NULL;
	for (const struct stack_frame *frame = frames.items;
	     frame <= (own ?: vector__last(&frames)) && !site.count_member; frame++) {
		site.count_member = runtimes__look_up(COUNT_MEMBER_BY_CHANGER, frame->function);
		site.is_in_scheduler |= is_scheduler(frame);
	}
	if (key.stack && own && own->depth && own->is_call) {
		struct location call = key.stack->frames[own->depth]->location;

		call.offset--;
		site.argument = namer__argument(namer, call);
	}
	return site;
}

const struct access_site *object_namer__site(struct object_namer *objects,
					     const struct line_use *use)
{
	const struct access_site_key key = { use->key->stack, use_key__code(use->key) };
	bool is_new;
	struct access_site *site = access_sites__claim(&objects->sites, key, &is_new);

	if (is_new)
		*site = describe_site(namer_of(objects), key);
	return site;
}

static struct block_facts *facts_of(struct object_namer *objects, const struct heap_block *block)
{
	bool is_new;
	struct block_facts *facts = facts_by_block__claim(&objects->blocks, block, &is_new);

	if (is_new)
		facts->allocation = namer__allocation(namer_of(objects), block->stack, block->size);
	return facts;
}

const struct block_facts *object_namer__block(struct object_namer *objects,
					      const struct heap_block *block)
{
	return facts_of(objects, block);
}

static const struct address_space *space_of(const struct object_namer *objects,
					    const struct line_use *use)
{
	return machine__task(objects->evidence->input->session->machine, use->key->task)->space;
}

/*
 * Names a use without regard to its block. A library's name for its parameter would tell the user
 * nothing. The caller's argument is less exact: the access may be anywhere within it.
 */
static struct data_name name_by_code(struct object_namer *objects, const struct line_use *use)
{
	const struct access_site *site = object_namer__site(objects, use);
	struct data_name name = namer__data(
		namer_of(objects), space_of(objects, use), use->use->time,
		(struct data_access){ use->use->address, use->key->size, use_key__code(use->key) });
	struct data_name argument = site->argument;

	if (name.is_static || !site->is_in_library)
		return name;
	if (argument.object &&
	    (!name.object || name.is_pointer_name || name.is_lock || !*name.member)) {
		argument.start += name.object ? name.start : use->use->address;
		argument.whole.offset += name.object ? use->use->address - name.start : 0;
		return argument;
	}
	return name.is_pointer_name ? (struct data_name){ 0 } : name;
}

static const struct heap_block *block_of(const struct object_namer *objects,
					 const struct line_use *use)
{
	const struct heap *heap = &objects->evidence->heap;

	return heap__find(heap, space_of(objects, use), use->use->address, use->use->time)
		       ?: heap__find(heap, space_of(objects, use), use->use->address,
				     use->use->last_time);
}

static bool is_same_type(Dwarf_Die a, Dwarf_Die b)
{
	AUTO_STRBUF first = { 0 };
	AUTO_STRBUF second = { 0 };

	return data_type__add_name(&a, &first) && data_type__add_name(&b, &second) &&
	       !strcmp(first.bytes, second.bytes);
}

/*
 * Whether an array that starts @within bytes before an access has it at the place that @name says.
 */
static bool fits(const struct data_name *name, u64 within, u64 element_size)
{
	return within % element_size - name->whole.offset < MAX(name->size, 1);
}

/* What the code does with a block counts for more than what was declared where it was allocated. */
static void learn_type(struct allocation_name *allocation, struct data_name *name, u64 within,
		       u64 block_size, bool is_exact)
{
	u64 size = data_type__size(&name->whole.type);
	u64 known_size = allocation->element.addr ? data_type__size(&allocation->element) : 0;

	if (!size || allocation->header_size)
		return;
	if (size == known_size && is_same_type(allocation->element, name->whole.type)) {
		/*
		 * Where the code indexes an array in the element, the offset is only that of some
		 * item.
		 */
		if (is_exact && within >= name->whole.offset && name->size &&
		    (name->is_pointer_name || !strchr(name->member, '[')) &&
		    within - name->whole.offset + size <= block_size)
			allocation->header_size = (within - name->whole.offset) % size;
	} else if (fits(name, within, size) &&
		   size + (is_exact && !name->is_pointer_name) > known_size) {
		allocation->variable = size == known_size ? NULL : allocation->variable;
		allocation->element = name->whole.type;
	}
}

void object_namer__learn(struct object_namer *objects, const struct line_use *use)
{
	const struct heap_block *block = block_of(objects, use);

	if (!block)
		return;

	struct data_name name = name_by_code(objects, use);
	struct block_facts *facts = facts_of(objects, block);

	if (name.is_pointer_name && !facts->pointer_name)
		facts->pointer_name = name.object;
	if (name.whole.type.addr && data_type__size(&name.whole.type) <= block->size)
		learn_type(&facts->allocation, &name, use->use->address - block->address,
			   block->size, !object_namer__site(objects, use)->is_in_library);
}

static const char *describe_block(struct namer *namer, const struct allocation_name *allocation)
{
	if (!allocation->frame.dso)
		return interner__string(&namer->texts, "a block on the heap");
	return interner__printf(&namer->texts, "a block from %s",
				namer__function(namer, &allocation->frame));
}

static void name_element(struct namer *namer, struct used_object *object,
			 const struct line_use *use, struct block_facts facts)
{
	const struct heap_block *block = object->block;
	u64 size = data_type__size(&facts.allocation.element);
	u64 within = use->use->address - block->address - facts.allocation.header_size;
	bool is_array = block->size - facts.allocation.header_size >= 2 * size;
	const char *variable = facts.allocation.variable ?: facts.pointer_name;
	struct data_name name = namer__typed_data(
		namer,
		&(struct data_place){
			facts.allocation.element, within % size,
			.alias = variable ?: describe_block(namer, &facts.allocation) },
		use->key->size);

	if (!name.object)
		return;
	name.start += use->use->address;
	object->instance = use->use->address - within % size;
	object->pointer = is_array ? NULL : object->pointer ?: variable;
	if (name.is_pointer_name && str__starts_with(name.member, "[]")) {
		const char *rest = name.member + strlen("[]");

		name.member = is_array ? interner__printf(&namer->texts, "[%" PRIu64 "]%s",
							  within / size, rest)
				       : interner__string(&namer->texts, rest);
		name.pattern = is_array ? name.pattern : name.member;
	} else if (is_array) {
		name.element_type = name.element_type ?: name.object;
		object->path = interner__printf(&namer->texts, "%s[%" PRIu64 "].%s", variable ?: "",
						within / size, name.member);
	}
	object->name = name;
}

static void name_in_block(struct namer *namer, struct used_object *object,
			  const struct line_use *use, const struct block_facts *facts)
{
	u64 within = use->use->address - object->block->address;

	if (facts->allocation.element.addr && within >= facts->allocation.header_size)
		name_element(namer, object, use, *facts);
	if (!object->name.object)
		object->name = (struct data_name){
			facts->allocation.variable ?: describe_block(namer, &facts->allocation),
			interner__printf(&namer->texts, "+0x%" PRIx64, within),
			interner__string(&namer->texts, ""),
			.start = use->use->address,
		};
	object->name.object = interner__string(&namer->texts, object->name.object);
}

struct used_object object_namer__name(struct object_namer *objects, const struct line_use *use)
{
	struct namer *namer = namer_of(objects);
	struct used_object object = { .name = name_by_code(objects, use) };
	const char *count_member = object_namer__site(objects, use)->count_member;

	if (object.name.is_static)
		return object;
	object.block = block_of(objects, use);
	if (object.name.whole.type.addr) {
		object.instance = use->use->address - object.name.whole.offset;
		object.pointer = object.name.whole.alias;
	}
	if (object.block)
		name_in_block(namer, &object, use, facts_of(objects, object.block));
	if (count_member) {
		const char *variable =
			object.block ? facts_of(objects, object.block)->allocation.variable : NULL;

		object.name = (struct data_name){
			interner__string(&namer->texts, variable ?: "a shared pointer"),
			.member = interner__string(&namer->texts, count_member),
			.start = use->use->address,
		};
		object.name.pattern = object.name.member;
	}
	return object;
}

/* The program may hand a scheduler its own lock, as a static or on the heap. */
bool object_namer__is_of_scheduler(struct object_namer *objects, const struct line_use *use)
{
	if (!object_namer__site(objects, use)->is_in_scheduler)
		return false;

	const struct used_object object = object_namer__name(objects, use);

	if (object.name.is_static)
		return runtimes__match(SCHEDULER_FUNCTIONS, object.name.object);
	if (!object.block || !object.block->stack)
		return !object.name.is_lock;

	AUTO_FREE source_stack frames = { 0 };

	namer__expand_stack(namer_of(objects), object.block->stack, &frames);
	for (const struct stack_frame *frame = frames.items;
	     frame <= vector__last(&frames) && stack_frame__is_library(frame); frame++) {
		if (is_scheduler(frame))
			return true;
	}
	return false;
}
