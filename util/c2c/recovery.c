// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/recovery.h"

#include <linux/perf_event.h>

#include "base/map.h"
#include "base/str.h"
#include "c2c/recipe.h"
#include "symbol/function_starts.h"

enum {
	LARGEST_FUNCTION = 1 << 20,
	STABLE_SIGHTINGS = 2, /* of one content in a row; twice as many after each change */
	MOST_DOUBLINGS = 6,
};

/* An instruction at which samples fell. */
struct site {
	struct recipe recipe;
	u64 address;
	enum sample_fate fate;
	u32 routine; /* its position among the routines, plus one */
};

struct cell_key {
	u64 address, size;
	u32 task;
	u32 routine; /* 0 for a static, which all functions share */
};

struct cell_history {
	u64 content, sightings;
	u8 doublings;
};

DEFINE_MAP(site_map, struct location, struct site);
DEFINE_MAP(routine_map, struct location, struct routine); /* by link address, not by offset */
DEFINE_MAP(starts_map, u64, function_starts);		  /* by dso */
DEFINE_MAP(cell_map, struct cell_key, struct cell_history);

struct recovery {
	const struct machine *machine;
	struct notes *notes;
	struct site_map sites;
	struct routine_map routines;
	struct starts_map starts;
	struct cell_map cells;
	struct arena formulas;
	enum sample_fate last_fate;
};

/* One sample. */
struct moment {
	struct cell_map *cells;
	const struct sample_registers *registers;
	u64 bias;
	u32 task, routine;
};

struct recovery *recovery__new(const struct machine *machine, struct notes *notes)
{
	struct recovery *recovery = xcalloc(1, sizeof(*recovery));

	recovery->machine = machine;
	recovery->notes = notes;
	return recovery;
}

void recovery__delete(struct recovery *recovery)
{
	if (!recovery)
		return;
	map__for_each(entry, &recovery->sites)
		recipe__exit(&entry->value.recipe);
	map__for_each(entry, &recovery->routines)
		routine__exit(&entry->value);
	map__for_each(entry, &recovery->starts)
		vector__exit(&entry->value);
	site_map__exit(&recovery->sites);
	routine_map__exit(&recovery->routines);
	starts_map__exit(&recovery->starts);
	cell_map__exit(&recovery->cells);
	arena__exit(&recovery->formulas);
	free(recovery);
}

static bool find_function(struct recovery *recovery, u64 dso_id, u64 address,
			  struct symbol *function)
{
	struct dso *dso = machine__dso(recovery->machine, (u32)dso_id);
	const struct symbol *symbol = dso__function_at(dso, address);

	if (symbol) {
		*function = *symbol;
		return true;
	}

	bool is_new;
	function_starts *starts = starts_map__claim(&recovery->starts, dso_id, &is_new);

	if (is_new)
		function_starts__load(starts, dso__binary(dso));
	return function_starts__find(starts, address, function);
}

static void read_routine(struct recovery *recovery, struct dso *dso, const struct symbol *function,
			 struct routine *routine)
{
	AUTO_MACHINE_CODE code = { 0 };
	struct error *error = dso__read_code(dso, function, &code);

	if (error)
		notes__warn(recovery->notes, "%s", error->message);
	else
		routine__init(routine, &code);
	error__free(error);
}

static void study(struct recovery *recovery, struct location code, struct site *site)
{
	struct dso *dso = machine__dso(recovery->machine, (u32)code.dso_id);
	struct symbol function;
	struct run run;

	site->fate = SAMPLE_IN_GENERATED_CODE;
	if ((dso->identity.kind != DSO_FILE && dso->identity.kind != DSO_VDSO) ||
	    str__starts_with(dso->identity.path, "/memfd:"))
		return;
	site->fate = SAMPLE_IN_MISSING_BINARY;
	if (!dso__binary(dso)->segments.count) {
		if (dso__problem(dso))
			notes__warn(recovery->notes, "%s", dso__problem(dso));
		return;
	}
	site->fate = SAMPLE_IN_UNDECODED_CODE;
	site->address = dso__address(dso, code.offset);
	if (!find_function(recovery, code.dso_id, site->address, &function) ||
	    function.end - function.start > LARGEST_FUNCTION)
		return;

	size_t known = map__count(&recovery->routines);
	u32 at = routine_map__index(&recovery->routines,
				    (struct location){ function.start, code.dso_id });
	struct routine *routine = &recovery->routines.entries.items[at].value;

	if (at == known)
		read_routine(recovery, dso, &function, routine);
	site->routine = at + 1;
	if (!routine__run_at(routine, site->address, &run))
		return;

	/* The kernel returns with interrupts off, so a timer that was due there lands here. */
	site->fate = SAMPLE_IN_KERNEL;
	if (run.follows_system_call)
		return;
	recipe__init(&site->recipe, &run, &recovery->formulas);
	site->fate = site->recipe.has_blamed ? SAMPLE_WITHOUT_ADDRESS : SAMPLE_EXAMINED;
}

static const struct site *site_at(struct recovery *recovery, struct location code)
{
	bool is_new;
	struct site *site = site_map__claim(&recovery->sites, code, &is_new);

	if (unlikely(is_new))
		study(recovery, code, site);
	return site;
}

static struct cell_key cell_key(const struct moment *moment, const struct formula_term *cell,
				u64 address)
{
	return (struct cell_key){ address, cell->size, moment->task,
				  cell->is_frame ? moment->routine : 0 };
}

static bool recall(const struct moment *moment, const struct formula_term *cell, u64 address,
		   u64 *content)
{
	const struct cell_history *history =
		cell_map__find(moment->cells, cell_key(moment, cell, address));

	if (!history || history->sightings < (u64)STABLE_SIGHTINGS << history->doublings)
		return false;
	*content = history->content;
	return true;
}

static bool evaluate(const struct moment *moment, const struct formula *formula, u64 *result);

static bool evaluate_variable(const struct moment *moment, const struct formula_term *term,
			      u64 *value)
{
	if (term->kind == VARIABLE_SAMPLED)
		return sample_registers__get(moment->registers, term->perf_number, value);
	if (term->kind == VARIABLE_BIAS) {
		*value = moment->bias;
		return true;
	}
	if (!evaluate(moment, term->source, value))
		return false;
	if (term->kind == VARIABLE_CELL)
		return recall(moment, term, *value, value);
	*value = term->kind == VARIABLE_SIGN_EXTENDED ? (u64)(s32)*value : (u32)*value;
	return true;
}

static bool evaluate(const struct moment *moment, const struct formula *formula, u64 *result)
{
	u64 sum = formula->constant, value;

	for (size_t i = 0; i < formula->count; i++) {
		if (!evaluate_variable(moment, &formula->terms[i], &value))
			return false;
		sum += value * formula->terms[i].factor;
	}
	*result = sum;
	return true;
}

static void learn(const struct moment *moment, const struct lesson *lesson)
{
	u64 address, content;

	if (!evaluate(moment, lesson->cell.source, &address) ||
	    !evaluate(moment, lesson->content, &content))
		return;

	struct cell_history *history =
		cell_map__at(moment->cells, cell_key(moment, &lesson->cell, address));

	if (history->sightings && history->content != content) {
		history->sightings = 0;
		history->doublings += history->doublings < MOST_DOUBLINGS;
	}
	history->content = content;
	history->sightings++;
}

size_t recovery__accesses(struct recovery *recovery, const struct task *task, struct location code,
			  u64 ip, const struct sample_registers *registers,
			  struct access accesses[static MOST_ACCESSES])
{
	recovery->last_fate =
		code.dso_id == DSO_ID_UNKNOWN ? SAMPLE_IN_GENERATED_CODE : SAMPLE_IN_UNDECODED_CODE;
	if (registers->abi != PERF_SAMPLE_REGS_ABI_64 || code.dso_id == DSO_ID_UNKNOWN)
		return 0;

	const struct site *site = site_at(recovery, code);
	const struct moment moment = { &recovery->cells, registers, ip - site->address, task->id,
				       site->routine };
	size_t count = 0;
	u64 value;

	recovery->last_fate = site->fate;
	vector__for_each(check, &site->recipe.checks)
		if (evaluate(&moment, *check, &value) && value)
			return 0;
	vector__for_each(lesson, &site->recipe.lessons)
		learn(&moment, lesson);
	vector__for_each(planned, &site->recipe.accesses) {
		if (!evaluate(&moment, planned->address, &value))
			continue;
		if (planned->access.is_blamed)
			recovery->last_fate = SAMPLE_EXAMINED;
		accesses[count] = planned->access;
		accesses[count].address = value;
		accesses[count++].code =
			(struct location){ code.offset + planned->access.code.offset, code.dso_id };
	}
	return count;
}

enum sample_fate recovery__last_fate(const struct recovery *recovery)
{
	return recovery->last_fate;
}
