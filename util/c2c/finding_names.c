// SPDX-License-Identifier: GPL-2.0-only
/* Puts a finding into words: its object and members, the rows of its uses, and its allocations. */
#include "base/address_set.h"
#include "c2c/findings.h"

enum {
	MOST_MEMBERS = 8, /* beyond so many, elements are not told apart */
	MOST_ALLOCATIONS = 16,
};

DEFINE_MAP(text_set, const char *, u64);
DEFINE_MAP(object_by_address, u64, struct used_object);

struct element_member {
	u64 instance;
	const char *member;
};

DEFINE_MAP(element_members, struct element_member, bool);

static int compare_addresses(const void *left, const void *right)
{
	const struct charged_use *a = left, *b = right;

	return ORDER_BY(COMPARE(a->use->use->address, b->use->use->address),
			COMPARE(a->use, b->use));
}

/* Names @use by the struct that another use on its line is in, if it lies in that too. */
static bool name_by_neighbour(struct namer *namer, struct named_use *use,
			      const named_use_list *uses)
{
	const struct line_use *own = use->charge.use;
	const struct named_use *other = use;

	while (other > uses->items && other[-1].charge.use->key->line == own->key->line)
		other--;
	for (; other <= vector__last(uses) && other->charge.use->key->line == own->key->line;
	     other++) {
		struct used_object object = other->object;
		struct data_place place = object.name.whole;

		place.offset = own->use->address - object.instance;
		if (!place.type.addr || place.offset >= data_type__size(&place.type))
			continue;
		object.name = namer__typed_data(namer, &place, own->key->size);
		object.name.start += own->use->address;
		object.name.element_type = other->object.name.element_type;
		use->object = object;
		return object.name.object;
	}
	return false;
}

/* An instruction without a type takes the name that another gives its address. */
static void name_uses(struct findings *findings, struct object_namer *objects, named_use_list *uses)
{
	GUARD(object_by_address__exit) struct object_by_address named = { 0 };

	vector__sort(uses, compare_addresses);
	vector__for_each(each, uses) {
		each->site = *object_namer__site(objects, each->charge.use);
		each->object = object_namer__name(objects, each->charge.use);
		if (each->object.name.object)
			*object_by_address__at(&named, each->charge.use->use->address) =
				each->object;
	}
	vector__for_each(each, uses) {
		u64 address = each->charge.use->use->address;
		const struct used_object *known = object_by_address__find(&named, address);
		struct data_name *name = &each->object.name;

		if (!name->object && known) {
			each->object = *known;
		} else if (!name->object && !name_by_neighbour(findings->namer, each, uses)) {
			name->member = name->pattern = interner__printf(
				&findings->texts, "+0x%x", each->charge.use->key->offset);
			name->start = address;
		}
	}
}

/* Indices tell nothing new where the same members of every element are used. */
static bool needs_indices(const named_use_list *uses)
{
	GUARD(element_members__exit) struct element_members pairs = { 0 };
	GUARD(address_set__exit) struct address_set elements = { 0 };
	GUARD(text_set__exit) struct text_set members = { 0 };

	vector__for_each(each, uses) {
		if (!each->object.path)
			return false;
		element_members__at(&pairs, (struct element_member){ each->object.instance,
								     each->object.name.member });
		address_set__at(&elements, each->object.instance);
		text_set__at(&members, each->object.name.member);
	}
	return map__count(&pairs) <= MOST_MEMBERS &&
	       map__count(&pairs) < map__count(&elements) * map__count(&members);
}

static const char *qualified(struct findings *findings, const char *object, const char *member)
{
	return interner__printf(&findings->texts, "%s%s%s", object ?: "",
				object && *member && !strchr("[+", *member) ? "." : "", member);
}

/* Among several objects, a member says whose it is: "session->requests", or "traffic.rx". */
static const char *owned(struct findings *findings, const struct named_use *use, const char *member)
{
	const struct used_object *object = &use->object;

	if (!object->pointer || object->name.is_pointer_name || !*member)
		return qualified(findings, object->name.object, member);
	return interner__printf(&findings->texts, "%s%s%s", object->pointer,
				use->site.language <= LANGUAGE_CPP ? "->" : ".", member);
}

static void name_finding(struct findings *findings, struct finding *finding, named_use_list *uses)
{
	GUARD(text_set__exit) struct text_set objects = { 0 }, exact = { 0 }, members = { 0 };
	bool has_indices = needs_indices(uses);
	AUTO_STRBUF name = { 0 };

	vector__for_each(each, uses) {
		const char *object = each->object.name.object;

		if (object && !(*text_set__at(&objects, object))++ &&
		    map__count(&objects) <= MOST_MEMBERS)
			strbuf__printf(&name, "%s%s", name.length ? ", " : "", object);
		text_set__at(&exact, each->object.name.member);
	}
	vector__for_each(each, uses) {
		const struct data_name *own = &each->object.name;
		const char *member = map__count(&exact) > MOST_MEMBERS ? own->pattern : own->member;

		each->member = has_indices ? qualified(findings, NULL, each->object.path)
			       : map__count(&objects) > 1 ? owned(findings, each, member)
							  : qualified(findings, NULL, member);
		if (*each->member && !(*text_set__at(&members, each->member))++)
			vector__push(&finding->members, each->member);
	}
	finding->object =
		name.length ? interner__string(&findings->texts, name.bytes)
			    : interner__printf(&findings->texts, "%#" PRIx64, finding->address);
}

static const char *source_of(struct namer *namer, const struct stack_frame *frame)
{
	return namer__line(namer, frame->source)
		       ?: namer__address(namer, frame->dso, frame->address);
}

struct use_row_key {
	const char *member, *source;
	u64 thread;
};

struct use_row {
	struct member_use use;
	bool reads, writes, is_atomic;
};

DEFINE_MAP(use_rows, struct use_row_key, struct use_row);
DEFINE_MAP(source_by_code, struct code_ref, const char *);

static int compare_rows(const void *left, const void *right)
{
	const struct member_use *a = left, *b = right;

	return ORDER_BY(COMPARE(b->percent, a->percent), COMPARE(a->tid, b->tid),
			strcmp(a->member, b->member), strcmp(a->source, b->source));
}

static void list_uses(struct findings *findings, struct finding *finding,
		      const named_use_list *uses)
{
	GUARD(source_by_code__exit) struct source_by_code sources = { 0 };
	GUARD(use_rows__exit) struct use_rows rows = { 0 };

	vector__for_each(each, uses) {
		const struct line_use *use = each->charge.use;
		const struct task *task = machine__task(findings->namer->machine, use->key->task);
		const struct code_ref code = { each->site.frame.dso, each->site.frame.address };
		const char **source = source_by_code__at(&sources, code);

		*source = *source ?: source_of(findings->namer, &each->site.frame);

		struct use_row *row = use_rows__at(
			&rows, (struct use_row_key){ each->member, *source, use->thread });

		if (!row->use.source)
			row->use = (struct member_use){
				.member = *each->member ? each->member : finding->object,
				.offset = use->key->offset,
				.size = MAX(use->key->size, 1),
				.tid = task->tid,
				.comm = task->comm,
				.function = each->site.frame.function,
				.source = *source,
				.line = each->site.frame.source,
				.code = code,
			};
		row->use.samples += each->charge.share > 0 ? use->use->cost : 0;
		row->use.percent += findings__percent(findings, named_use__cost(each));
		row->reads |= use->use->reads;
		row->writes |= use->use->writes != 0;
		row->is_atomic |= use->use->is_atomic;
	}
	map__for_each(entry, &rows) {
		struct use_row *row = &entry->value;

		row->use.access = row->is_atomic ? "atomic"
				  : !row->writes ? "reads"
				  : row->reads	 ? "reads, writes"
						 : "writes";
		vector__push(&finding->uses, row->use);
	}
	vector__sort(&finding->uses, compare_rows);
}

static void add_allocation(struct namer *namer, struct finding *finding,
			   const struct heap_block *block, const struct allocation_name *name)
{
	const struct stack_frame *frame = &name->frame;
	const char *source = frame->dso ? source_of(namer, frame) : NULL;

	vector__for_each(known, &finding->allocations) {
		if (known->source == source && known->size == block->size) {
			known->blocks++;
			return;
		}
	}
	if (finding->allocations.count < MOST_ALLOCATIONS)
		vector__push(&finding->allocations,
			     (struct finding_allocation){
				     .function = frame->dso ? namer__function(namer, frame) : NULL,
				     .file = frame->source.file,
				     .source = source,
				     .variable = name->variable,
				     .line = frame->source.file ? frame->source.line : CELL_ABSENT,
				     .size = block->size,
				     .blocks = 1,
				     .address = block->address,
				     .code = { frame->dso, frame->address },
			     });
}

static void list_allocations(struct findings *findings, struct finding *finding,
			     struct object_namer *objects, const named_use_list *uses)
{
	GUARD(address_set__exit) struct address_set seen = { 0 };

	vector__for_each(each, uses) {
		const struct heap_block *block = each->object.block;

		if (block && !address_set__find(&seen, block->address)) {
			address_set__at(&seen, block->address);
			add_allocation(findings->namer, finding, block,
				       &object_namer__block(objects, block)->allocation);
		}
	}
}

static void add_stacks(struct findings *findings, const struct finding *finding,
		       const named_use_list *uses)
{
	GUARD(stack_index__exit) struct stack_index known = { 0 };

	vector__for_each(each, uses) {
		const struct use_key *key = each->charge.use->key;
		const struct data_name *name = &each->object.name;
		const char *text =
			qualified(findings, name->object ?: finding->object, name->pattern);
		const struct location code = use_key__code(key);
		u64 cost = each->charge.share > 0 ? each->charge.use->use->cost : 0;

		if (!cost)
			continue;

		const struct stack *stack =
			key->stack
				?: stack_table__add(&findings->evidence->input->stacks,
						    &(struct walked_stack){ &code, .depth = 1 },
						    &known);

		hists__add(&findings->stacks,
			   (struct hist_key){
				   stack, interner__add(&findings->texts, text, strlen(text))->id,
				   .task = key->task },
			   (struct hist_count){ cost, cost });
	}
}

void finding__describe(struct finding *finding, struct findings *findings,
		       struct object_namer *objects, named_use_list *uses)
{
	name_uses(findings, objects, uses);
	finding->address =
		uses->items->charge.use->use->address - uses->items->charge.use->key->offset;
	name_finding(findings, finding, uses);
	list_uses(findings, finding, uses);
	list_allocations(findings, finding, objects, uses);
	if (findings->evidence->keeps_stacks)
		add_stacks(findings, finding, uses);
}
