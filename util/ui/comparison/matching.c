// SPDX-License-Identifier: GPL-2.0-only
#include "ui/comparison/matching.h"

#include <ctype.h>

#include "base/str.h"
#include "ui/cell.h"

enum matching_pass {
	BY_ALL_KEYS,
	BY_STABLE_KEYS,
	BY_NAME,
	BY_STABLE_NAME,
	MATCHING_PASSES,
};

struct match_candidate {
	const char *key, *exact_key;
	bool is_before;
	size_t row;
};

struct row_matcher {
	const struct section *sections[2]; /* by is_before */
	const void **partners[2];	   /* likewise, and then by row */
	VECTOR(struct match_candidate) candidates;
	struct arena arena;
};

#define ADDRESS_MARK "0x"

/* Returns the length of what starts at @at and differs between two builds, or 0. */
static size_t unstable_length(const char *at)
{
	static const char *const suffixes[] = { ".isra.", ".constprop.", ".part.",
						".llvm.", ".lto_priv.",	 " [clone " };

	if (*at == ':' && isdigit((u8)at[1]))
		return 1 + strspn(at + 1, "0123456789");
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (str__starts_with(at, suffixes[i]))
			return strlen(at);
	}
	return 0;
}

static void add_stable_text(struct strbuf *key, const char *text)
{
	size_t depth = 0;

	const char *place = strstr(text, " in "), *end = text + strlen(text);

	/* "mutex in Cache::get" is named after whichever method of the class waited most. */
	if (place && strstr(place, "::"))
		end = strrchr(place, ':');
	if (*text == '/')
		text = strrchr(text, '/');
	while (text < end) {
		size_t skipped = unstable_length(text);

		if (str__starts_with(text, ADDRESS_MARK)) {
			strbuf__puts(key, ADDRESS_MARK);
			skipped = 2 + strspn(text + 2, "0123456789abcdef");
		}
		depth += *text == '(';
		if (!skipped && !depth)
			strbuf__add(key, text, 1);
		depth -= depth && *text == ')';
		text += skipped ?: 1;
	}
}

static const char *key_of(struct row_matcher *matcher, const struct section *section, size_t row,
			  enum matching_pass pass)
{
	struct cell line_text = section__cell(section, "text", row);
	AUTO_STRBUF key = { 0 };

	for (size_t i = 0; i < section->column_count; i++) {
		const struct column *column = &section->columns[i];

		if (column->role != ROLE_NAME && (column->role != ROLE_KEY || pass >= BY_NAME))
			continue;

		struct cell cell = column__cell(column, section__row(section, row), 0);
		bool is_exact = (pass == BY_ALL_KEYS || pass == BY_NAME) && line_text.absent;

		if (!cell.absent && cell.type == CELL_TEXT)
			(is_exact ? strbuf__puts : add_stable_text)(&key, cell.text);
		else if (!cell.absent && cell.type == CELL_COUNT && is_exact)
			strbuf__printf(&key, "%" PRIu64, cell.number);
		strbuf__puts(&key, "\n");
	}
	if (!line_text.absent)
		strbuf__puts(&key, line_text.text + strspn(line_text.text, " \t"));
	return arena__strdup(&matcher->arena, strbuf__text(&key));
}

/* Lines that have moved keep their order, so rows with one key are paired in that order. */
static int compare_candidates(const void *left, const void *right)
{
	const struct match_candidate *a = left, *b = right;

	return ORDER_BY(strcmp(a->key, b->key), COMPARE(a->is_before, b->is_before),
			strverscmp(a->exact_key, b->exact_key), COMPARE(a->row, b->row));
}

static void add_candidates(struct row_matcher *matcher, bool is_before, enum matching_pass pass)
{
	const struct section *section = matcher->sections[is_before];

	for (size_t row = 0; row < section->row_count; row++) {
		if (!matcher->partners[is_before][row])
			vector__push(&matcher->candidates,
				     (struct match_candidate){
					     key_of(matcher, section, row, pass),
					     key_of(matcher, section, row, BY_ALL_KEYS), is_before,
					     row });
	}
}

/* @group has the candidates of one key: @afters of the recording, then @befores of the baseline. */
static void pair_group(struct row_matcher *matcher, const struct match_candidate *group,
		       size_t afters, size_t befores, enum matching_pass pass)
{
	if (pass != BY_ALL_KEYS && (afters != befores || !group->key[strspn(group->key, "\n")] ||
				    (afters > 1 && strstr(group->key, ADDRESS_MARK))))
		return;
	for (size_t i = 0; i < MIN(afters, befores); i++) {
		size_t after = group[i].row, before = group[afters + i].row;

		matcher->partners[false][after] = section__row(matcher->sections[true], before);
		matcher->partners[true][before] = section__row(matcher->sections[false], after);
	}
}

static void match(struct row_matcher *matcher, enum matching_pass pass)
{
	matcher->candidates.count = 0;
	add_candidates(matcher, false, pass);
	add_candidates(matcher, true, pass);
	vector__sort(&matcher->candidates, compare_candidates);

	const struct match_candidate *all = matcher->candidates.items;

	for (size_t first = 0, end = 0; first < matcher->candidates.count; first = end) {
		size_t befores = 0;

		for (; end < matcher->candidates.count && !strcmp(all[end].key, all[first].key);
		     end++)
			befores += all[end].is_before;
		pair_group(matcher, all + first, end - first - befores, befores, pass);
	}
}

void sections__match_rows(const struct section *after, const struct section *before,
			  row_pairs *pairs)
{
	struct row_matcher matcher = { .sections = { after, before } };

	for (size_t side = 0; side < ARRAY_SIZE(matcher.sections); side++)
		matcher.partners[side] = arena__new(&matcher.arena, const void *,
						    matcher.sections[side]->row_count + 1);
	for (enum matching_pass pass = BY_ALL_KEYS; pass < MATCHING_PASSES; pass++)
		match(&matcher, pass);
	for (size_t row = 0; row < after->row_count; row++)
		vector__push(pairs, (struct row_pair){ section__row(after, row),
						       matcher.partners[false][row] });
	for (size_t row = 0; row < before->row_count; row++) {
		if (!matcher.partners[true][row])
			vector__push(pairs, (struct row_pair){ NULL, section__row(before, row) });
	}
	vector__exit(&matcher.candidates);
	arena__exit(&matcher.arena);
}
