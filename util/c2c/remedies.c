// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/remedies.h"

#include <assert.h>

#include "base/str.h"
#include "c2c/thresholds.h"
#include "runtime/runtime.h"

enum cause {
	CAUSE_MEMBERS,
	CAUSE_VARIABLES,
	CAUSE_STRUCT_ELEMENTS,
	CAUSE_ELEMENTS,
	CAUSE_INSTANCES,
	CAUSE_ALLOCATIONS,
	CAUSE_INTERLEAVING,
	CAUSE_UNKNOWN_LAYOUT,
	CAUSE_REFERENCE_COUNT,
	CAUSE_LOCK,
	CAUSE_SAME_BYTES,
	CAUSE_KERNEL_OBJECT,
};

#define UNNAMED_ALLOCATIONS "The allocator put two of the threads' heap blocks on one cache line"
#define RUST_WRAPPER "a #[repr(align($L))] struct"

/*
 * In these texts $O is the object, $1 and $2 are the two parts that meet, $T is the type of an
 * element, and $L the size of a cache line. A language without its own text gets C's.
 */
/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): some texts end with a macro */
static const struct advice {
	const char *cause, *diagnosis;
	const char *texts[LANGUAGES];
} advice[] = {
	[CAUSE_MEMBERS] = { "members", "Move $2 off the cache line of $1", {
		[LANGUAGE_C] = "declare it with alignas($L), and if the struct is on the heap, allocate it with aligned_alloc($L, ...)",
		[LANGUAGE_CPP] = "declare it with alignas($L), which new follows from C++17 on",
		[LANGUAGE_RUST] = "wrap both in " RUST_WRAPPER,
		[LANGUAGE_GO] = "put a field _ [$L]byte between them",
		[LANGUAGE_FORTRAN] = "put a component character(len=$L) between them",
	} },
	[CAUSE_VARIABLES] = { "variables", "The linker put $1 and $2 on one cache line", {
		[LANGUAGE_C] = "declare both with alignas($L)",
		[LANGUAGE_RUST] = "wrap both in " RUST_WRAPPER,
		[LANGUAGE_GO] = "put each in a struct that ends with a field _ [$L]byte",
		[LANGUAGE_FORTRAN] = "put each in a derived type that ends with a component character(len=$L)",
	} },
	[CAUSE_STRUCT_ELEMENTS] = { "elements", "Neighbouring elements of $O meet on a cache line, so pad and align them", {
		[LANGUAGE_C] = "declare the first member of $T with alignas($L), and if the array is on the heap, allocate it with aligned_alloc($L, ...)",
		[LANGUAGE_CPP] = "declare $T with alignas($L), which new and std::vector follow from C++17 on",
		[LANGUAGE_RUST] = "mark $T with #[repr(align($L))]",
		[LANGUAGE_GO] = "end $T with a field _ [$L]byte",
		[LANGUAGE_FORTRAN] = "end $T with a component character(len=$L)",
	} },
	[CAUSE_ELEMENTS] = { "elements", "Neighbouring elements of $O meet on a cache line, so pad and align them", {
		[LANGUAGE_C] = "make each a struct whose member has alignas($L), and if the array is on the heap, allocate it with aligned_alloc($L, ...)",
		[LANGUAGE_CPP] = "make each a struct with alignas($L), which new and std::vector follow from C++17 on",
		[LANGUAGE_RUST] = "wrap each in " RUST_WRAPPER,
		[LANGUAGE_GO] = "make each a struct that ends with a field _ [$L]byte",
		[LANGUAGE_FORTRAN] = "give the array a new first dimension of $L bytes, and use only the first element of that",
	} },
	[CAUSE_INSTANCES] = { "instances", "Two instances of $T meet on a cache line, as elements or as separate allocations, so pad and align them", {
		[LANGUAGE_C] = "declare its first member with alignas($L), and allocate with aligned_alloc($L, ...) in place of malloc",
		[LANGUAGE_CPP] = "declare it with alignas($L), which new and std::vector follow from C++17 on",
		[LANGUAGE_RUST] = "mark it with #[repr(align($L))]",
		[LANGUAGE_GO] = "end it with a field _ [$L]byte",
		[LANGUAGE_FORTRAN] = "end it with a component character(len=$L)",
	} },
	[CAUSE_ALLOCATIONS] = { "allocations", "$1 and $2 are in separate allocations, which the allocator put on one cache line", {
		[LANGUAGE_C] = "allocate each with aligned_alloc($L, size), with the size rounded up to a multiple of $L",
		[LANGUAGE_CPP] = "allocate each with aligned_alloc($L, size), with the size rounded up to a multiple of $L, or give their types alignas($L), which new follows from C++17 on",
		[LANGUAGE_RUST] = "wrap what each holds in " RUST_WRAPPER,
		[LANGUAGE_GO] = "end the type of each with a field _ [$L]byte",
		[LANGUAGE_FORTRAN] = "allocate each $L bytes longer than it needs to be",
	} },
	[CAUSE_INTERLEAVING] = { "interleaving", "The threads' elements of $O are interleaved", {
		[LANGUAGE_C] = "give each thread one contiguous block, or pad each element to a cache line of $L bytes",
		[LANGUAGE_FORTRAN] = "give each thread one contiguous block, by dividing the last index among the threads and not the first",
	} },
	[CAUSE_UNKNOWN_LAYOUT] = { "unknown", "The threads use different bytes of one cache line of $O", {
		[LANGUAGE_C] = "put $L bytes between $1 and $2, or align each to $L bytes. A build with debug information tells what they are",
	} },
	[CAUSE_REFERENCE_COUNT] = { "reference-count", "The threads all change the reference count of $O, so padding can't help, and nor can a copy of the pointer for each thread", {
		[LANGUAGE_C] = "pass it by reference, as a plain pointer, and take a counted reference only where the object must outlive the call",
		[LANGUAGE_CPP] = "pass it by reference (const &) or as a plain pointer, and copy it only where the object must outlive the call",
		[LANGUAGE_RUST] = "pass it by reference (&T), and clone it only where the value must outlive the call",
	} },
	[CAUSE_LOCK] = { "lock", "The threads take the same lock in $O, so padding can't help", {
		[LANGUAGE_C] = "take it less often, or split it into locks on cache lines of their own. 'perfline lock' shows who waits for it",
	} },
	[CAUSE_KERNEL_OBJECT] = { "kernel-object", "The threads' system calls all update $O in the kernel, so padding can't help", {
		[LANGUAGE_C] = "give each thread its own, such as a descriptor that it opens itself, or make fewer such calls",
	} },
	[CAUSE_SAME_BYTES] = { "same-bytes", "The threads need the same bytes, so padding can't help", {
		[LANGUAGE_C] = "give each its own copy of $O, on a cache line of its own, to combine later; or update it less often",
	} },
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */

static const char *const count_names[] = { "*ref*count*", "*refcnt*", "*Ref*Count*", "*use_count*",
					   "refs",	  "*.refs",   "refs_" };

/* The two uses whose meeting costs most, in the order of their addresses. They may be one. */
struct meeting {
	const struct named_use *first, *second;
};

static const struct named_use *costliest(const named_use_list *uses)
{
	const struct named_use *best = uses->items;

	assert(best);
	vector__for_each(use, uses)
		best = named_use__cost(use) > named_use__cost(best) ? use : best;
	return best;
}

/*
 * Another thread's use counts for most, although with tasks that move any use may be the rival. Two
 * reads can meet too, since the thread of one may write those bytes with another instruction.
 */
static struct meeting find_meeting(const named_use_list *uses)
{
	const struct named_use *chief = costliest(uses), *rival = chief;
	double most = -1;

	vector__for_each(use, uses) {
		const struct line_use *own = chief->charge.use, *other = use->charge.use;
		double weight = (named_use__cost(use) + 1) *
				(other->writes || own->writes ? 1 : 1e-4) *
				(other->thread != own->thread ? 1 : 1e-9);

		if (other->key->line == own->key->line && !(other->bytes & own->bytes) &&
		    use->object.name.start != chief->object.name.start && weight > most) {
			most = weight;
			rival = use;
		}
	}
	return chief < rival ? (struct meeting){ chief, rival } : (struct meeting){ rival, chief };
}

/* Whether two paths such as "[1].hits" and "[2].misses" first differ inside an index. */
static bool differ_in_index(const char *a, const char *b)
{
	bool is_in_index = false;

	for (; *a && *a == *b; a++, b++)
		is_in_index = *a == '[' || (is_in_index && *a != ']');
	return is_in_index && *a != *b;
}

static enum cause cause_of_layout(const struct used_object *a, const struct used_object *b)
{
	bool is_same_member = a->name.member == b->name.member;

	if (a->block != b->block && a->block && b->block)
		return CAUSE_ALLOCATIONS;
	if (!a->name.size || !b->name.size)
		return a->name.is_static && a->name.object != b->name.object ? CAUSE_VARIABLES
									     : CAUSE_UNKNOWN_LAYOUT;
	if (a->name.is_static && a->name.object != b->name.object)
		return CAUSE_VARIABLES;
	if (differ_in_index(a->path ?: a->name.member, b->path ?: b->name.member) ||
	    (is_same_member && strchr(a->name.member, '[')))
		return a->name.element_type ? CAUSE_STRUCT_ELEMENTS : CAUSE_ELEMENTS;
	if (a->instance == b->instance)
		return CAUSE_MEMBERS;
	if (a->name.object == b->name.object)
		return !*a->name.member	      ? CAUSE_ELEMENTS
		       : a->name.element_type ? CAUSE_STRUCT_ELEMENTS
					      : CAUSE_INSTANCES;
	return a->block && a->block == b->block ? CAUSE_MEMBERS : CAUSE_ALLOCATIONS;
}

static enum cause cause_of(const struct remedy_request *request, struct meeting meeting)
{
	const struct named_use *chief = costliest(request->uses);
	const struct data_name *name = &chief->object.name;

	if (request->verdict == TRUE_SHARING) {
		if (chief->site.frame.dso->identity.kind == DSO_KERNEL)
			return CAUSE_KERNEL_OBJECT;
		if (chief->site.count_member || STR_MATCHES_ANY(count_names, name->member))
			return CAUSE_REFERENCE_COUNT;
		return name->is_lock ? CAUSE_LOCK : CAUSE_SAME_BYTES;
	}

	enum cause cause = cause_of_layout(&meeting.first->object, &meeting.second->object);
	bool is_spread = request->is_array || (chief->site.parallel_region &&
					       request->lines >= FEWEST_INTERLEAVED_LINES);

	/* In an array of structs, each thread may have its own member of every element. */
	if (!is_spread || cause == CAUSE_ALLOCATIONS ||
	    (cause == CAUSE_MEMBERS && meeting.first != meeting.second))
		return cause;
	return CAUSE_INTERLEAVING;
}

static void add_text(struct strbuf *out, const char *text, const struct remedy_request *request,
		     struct meeting meeting)
{
	const struct data_name *name = &meeting.first->object.name;

	for (; *text; text++) {
		const struct named_use *part = text[1] == '1' ? meeting.first : meeting.second;

		if (*text != '$')
			strbuf__add(out, text, 1);
		else if (*++text == 'L')
			strbuf__printf(out, "%" PRIu64, request->line_size);
		else if (*text == 'T')
			strbuf__puts(out, name->element_type ?: name->object);
		else
			strbuf__puts(out, *text != 'O' && *part->member ? part->member
									: request->object);
	}
}

/* An offset, such as "+0x8", does not tell the reader which block is meant. */
static bool has_two_names(struct meeting meeting)
{
	const char *first = meeting.first->member, *second = meeting.second->member;

	return *first && *second && *first != '+' && *second != '+' && strcmp(first, second) != 0;
}

/* The runtime that divides a loop among the threads knows best how to divide it otherwise. */
static const char *text_for(const struct advice *chosen, const struct access_site *site)
{
	const char *const *texts = chosen == &advice[CAUSE_INTERLEAVING] && site->parallel_region
					   ? site->parallel_region->contiguous_blocks_advice
					   : chosen->texts;

	return texts[site->language] ?: texts[LANGUAGE_C];
}

struct remedy remedy__choose(const struct remedy_request *request, struct interner *texts)
{
	struct meeting meeting = find_meeting(request->uses);

	/* In a large array, the costliest use may have no other sample on its line. */
	for (const struct named_use *use = request->uses->items;
	     meeting.first == meeting.second && use < vector__last(request->uses); use++) {
		if (use->charge.use->key->line == use[1].charge.use->key->line &&
		    use->charge.use->thread != use[1].charge.use->thread &&
		    !(use->charge.use->bytes & use[1].charge.use->bytes))
			meeting = (struct meeting){ use, use + 1 };
	}

	const struct advice *chosen = &advice[cause_of(request, meeting)];
	AUTO_STRBUF text = { 0 };

	bool lacks_names = chosen == &advice[CAUSE_ALLOCATIONS] && !has_two_names(meeting);

	add_text(&text, lacks_names ? UNNAMED_ALLOCATIONS : chosen->diagnosis, request, meeting);
	strbuf__puts(&text, ": ");
	add_text(&text, text_for(chosen, &costliest(request->uses)->site), request, meeting);
	strbuf__puts(&text, request->verdict == FALSE_SHARING ? ". Then measure." : ".");
	return (struct remedy){ chosen->cause, interner__string(texts, text.bytes),
				chosen == &advice[CAUSE_LOCK] };
}
