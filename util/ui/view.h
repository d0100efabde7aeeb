// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *view* holds the results of an analysis, in a form that any renderer can draw.
 *
 * A view is a list of sections. A section points at an array of the analysis's own structs, and its
 * columns say where in such a struct each cell lies and what type it has. So a column is declared
 * once, cells stay typed until they are printed, and no row is copied. A row may open, through a
 * callback, into a further view, which is built only if a renderer asks for it.
 *
 * Text in a cell is untrusted: each renderer escapes it as its own format requires.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

/* In a number's cell: there is no such number. An absent text is NULL, an absent percentage NAN. */
#define CELL_ABSENT UINT64_MAX

enum cell_type {
	CELL_TEXT,	  /* const char * */
	CELL_COUNT,	  /* u64 */
	CELL_ADDRESS,	  /* u64 */
	CELL_NANOSECONDS, /* u64; text scales it to a unit */
	CELL_PERCENT,	  /* double */
	CELL_FLAG,	  /* bool */
	CELL_COUNTS,	  /* const u64 *, one for each of the section's series */
	CELL_PERCENTS,	  /* const double *, likewise */

	/* Each of these is a double, which is shown with its sign. */
	CELL_COUNT_CHANGE,
	CELL_TIME_CHANGE,
	CELL_PERCENT_CHANGE,
};

/* What a column is for. Rows are told apart by their keys, and compared by their measures. */
enum column_role {
	ROLE_MEASURE, /* an amount, such as a time or a count */
	ROLE_KEY,
	ROLE_NAME,     /* the key by which people know the row */
	ROLE_LABEL,    /* anything else that describes the row */
	ROLE_BASELINE, /* a measure in another recording; JSON nests these under "baseline" */
};

struct column {
	const char *name;    /* the JSON key, and what options call the column */
	const char *heading; /* NULL: only JSON and CSV have the column */
	enum cell_type type;
	enum column_role role;
	size_t offset; /* of the cell in a row */
	int width;     /* in text, at least this; negative to align left */
	const char *help;
};

enum section_kind {
	SECTION_TABLE,	/* in JSON, an array of objects */
	SECTION_RECORD, /* one row: an object, and in text a line for each column */
	SECTION_LIST,	/* one column: an array of its cells */
};

/* What a table depicts, for the renderers that can draw more. They find its columns by name. */
enum section_shape {
	SHAPE_TABLE,
	SHAPE_TREE,   /* its rows open into sections of their own kind, which belong under them */
	SHAPE_SOURCE, /* lines of source, in their order: "line", "text", "percent" */
	SHAPE_CODE,   /* instructions: "address", "text", "target", "source", "percent" */
	SHAPE_BYTES,  /* uses of a cache line: "offset", "size", "member", "tid", "access" */
	SHAPE_CURVE,  /* how a program scales: "cpus", "speedup" */
};

/* An instruction, or a function by its first instruction. Renderers treat `binary` as opaque. */
struct code_ref {
	void *binary;
	u64 address;
};

/* What a row cost, in absolute terms. Comparisons go by this, since a share can hide a gain. */
struct amount {
	u64 value;
	double error; /* its standard error */
	bool is_time; /* in nanoseconds; else it is a count */
};

/* An amount that was estimated from so many independent @samples. */
struct amount amount__sampled(u64 value, u64 samples, bool is_time);

struct view;

struct section {
	enum section_kind kind;
	const char *name;    /* the JSON key */
	const char *title;   /* above it in text, or NULL */
	bool data_only;	     /* text leaves the section out */
	bool text_only;	     /* all others do, since they can open rows and so have it already */
	bool is_grouping;    /* its rows stand for the tables that they open into, as events do */
	bool is_alternative; /* of a tree: the browser shows one such tree of a row at a time */
	bool hides_headings; /* in text */
	bool is_top_level;   /* of a record: in JSON, its columns are keys beside the sections */
	bool is_notice;	     /* of a list of texts: the browser also says the first on opening it */
	size_t rows_in_text; /* text shows only the first so many; 0 for all */
	const char *sorted_by; /* the column that ranks its rows, where several might seem to */
	size_t focus;	       /* of a listing: the row to open it at, plus one; or 0 */
	enum section_shape shape;

	const struct column *columns;
	size_t column_count;

	const void *rows;
	size_t row_count;
	size_t row_size;

	const char *const *series; /* such as the names of the events */
	size_t series_count;

	/*
	 * Adds to @detail what lies behind @row; NULL if rows don't open. In JSON, the sections of
	 * the detail become further keys of the row.
	 */
	struct error *(*open)(void *context, const void *row, struct view *detail);

	/* The code that @row is about, if any; NULL if no row has any. */
	bool (*code)(void *context, const void *row, struct code_ref *code);

	/* What @row cost of one of the series, or of 0 if it has none. NULL if it has no cost. */
	struct amount (*amount)(void *context, const void *row, size_t series);

	/* The same, with what the row called. NULL if rows call nothing, or it is unknown. */
	struct amount (*inclusive_amount)(void *context, const void *row, size_t series);
	const char *amount_note; /* follows the row's name in a sentence on that cost; or NULL */
	void *context;
};

enum frame_kind {
	FRAME_OWN,
	FRAME_INLINED, /* the program's own code, without a frame on the machine's stack */
	FRAME_LIBRARY, /* also start-up code */
	FRAME_KERNEL,
	FRAME_THREAD,
	FRAME_OBJECT, /* what the stack is about, such as a lock */
};

struct stack_entry {
	const char *name;
	enum frame_kind kind;
};

typedef VECTOR(struct stack_entry) stack_entries;

/* @frames come outermost first, and last until the visitor returns. */
typedef void stack_visitor(void *visitor, const struct stack_entry *frames, size_t depth,
			   u64 samples, u64 weight);

/* Weighted stacks, for a flame graph or an export. Equal ones may come more than once. */
struct stacks {
	const char *name; /* "cpu-clock", "waiters" */
	const char *unit; /* of the weights: "nanoseconds" or "count" */
	void (*visit)(const struct stacks *stacks, stack_visitor *visit, void *visitor);
	void *context;
	size_t variant;		       /* for visit() */
	const struct stacks *baseline; /* the same stacks of another recording, or NULL */
};

enum span_state {
	SPAN_RUNNING,
	SPAN_RUNNABLE,
	SPAN_LOCK,
	SPAN_BARRIER,
	SPAN_IO,
	SPAN_OTHER_WAIT,
	SPAN_UNSEEN, /* Its thread was asleep or woken, and nothing more was observed. */
	SPAN_STATES,
};

/* The name of each state, as a timeline shows it. */
extern const char *const span_state_names[SPAN_STATES];

/* A time in which a thread did one thing. A text is NULL if it is unknown or does not apply. */
struct span {
	u64 start, end; /* in nanoseconds, from the timeline's start */
	enum span_state state;
	const char *subject, *function, *holder;
};

struct lane_range {
	u64 start, end; /* as in a span */
};

struct lane {
	const char *name;
	u32 pid, tid;
	const struct span *spans; /* in time order */
	size_t span_count;
	const char *process; /* what its process is called, if it is the first thread */
	const struct lane_range *critical; /* when it was on the critical path, in time order */
	size_t critical_count;
};

/* All zeros is an empty view. What its sections point at must outlive it, or lie in its arena. */
struct view {
	VECTOR(struct section) sections;
	struct arena arena;
	VECTOR(struct view *) parts; /* that it was made from, and owns */

	/* Only a command's own view has the rest, and not that of an opened row. */
	const char *title;  /* "lock report: perf.data" */
	const char *doubt;  /* why it may have missed something, for a comparison; or NULL */
	bool is_excerpt;    /* it has only some functions, so those that they call may lack rows */
	bool has_estimates; /* Some amounts were not observed, which a comparison must say. */
	const char *headline; /* what a page opens with if there is no "conclusion"; or NULL */
	VECTOR(const char *) facts; /* of the recording, for a page: a name, its value, and so on */
	size_t text_width; /* of the terminal that text goes to; 0 to keep all names whole */
	VECTOR(struct stacks) stacks;
	VECTOR(struct lane) lanes; /* of a timeline, one for each thread */
	bool has_coarse_lanes;	   /* Their short stretches show only the chief state. */

	/* Adds the same sections, with library code charged to its callers. NULL if it has none. */
	void (*fold)(void *folder, struct view *folded);
	void *folder;

	/* Adds the annotated function around @code to @detail. NULL if there is no way to. */
	struct error *(*annotate)(void *annotator, struct code_ref code, struct view *detail);
	void *annotator;
};

#define AUTO_VIEW GUARD(view__exit) struct view

/* Designated initializers for a section. */
#define SECTION_COLUMNS(array) .columns = (array), .column_count = ARRAY_SIZE(array)
#define SECTION_ROWS(array, count) \
	.rows = (array), .row_count = (count), .row_size = sizeof(*(array))

void view__exit(struct view *view);
void view__add(struct view *view, const struct section *section);

/* Returns an empty view that lasts as long as @view. */
struct view *view__add_part(struct view *view);

/* Adds a list of sentences, and copies the array. One without a @name is for text alone. */
void view__add_prose(struct view *view, const char *name, const char *title,
		     const char *const *lines, size_t count);

/* Each is NULL if there is none of that name. */
const struct section *view__section(const struct view *view, const char *name);
const struct column *section__column(const struct section *section, const char *name);

/* Returns the first column with ROLE_NAME, or else the first key, or else the first column. */
const struct column *section__naming_column(const struct section *section);

static inline const void *section__row(const struct section *section, size_t index)
{
	return (const char *)section->rows + index * section->row_size;
}

/* Orders two rows by one column: text ascending, numbers descending, absent cells last. */
int column__compare(const struct column *column, size_t series_count, const void *a, const void *b);
