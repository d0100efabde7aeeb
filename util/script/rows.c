// SPDX-License-Identifier: GPL-2.0-only
#include "script/rows.h"

#include "script/fields.h"
#include "ui/render.h"

/* A sample. A frame of its stack is a row too, with the cells of an address alone. */
struct row {
	const char *comm, *event, *trace, *sym, *dso, *srcfile, *stack;
	u64 pid, tid, cpu, time, period, addr, data_src, weight, ins_lat, retire_lat;
	u64 ip, symoff, srcline, inlined, phys_addr, data_page_size, code_page_size;
};

enum shape {
	JSON_SAMPLE = 1 << 0,
	JSON_FRAME = 1 << 1,
	CSV_SAMPLE = 1 << 2,
	SAMPLE = JSON_SAMPLE | CSV_SAMPLE,
	ANY = SAMPLE | JSON_FRAME,
};

#define CELL(member, cell)                                           \
	{                                                            \
		.name = #member, .type = (cell), .role = ROLE_LABEL, \
		.offset = offsetof(struct row, member)               \
	}

static const struct row_column {
	u32 field, shapes;
	struct column column;
} row_columns[] = {
	{ FIELD_COMM, SAMPLE, CELL(comm, CELL_TEXT) },
	{ FIELD_PID, SAMPLE, CELL(pid, CELL_COUNT) },
	{ FIELD_TID, SAMPLE, CELL(tid, CELL_COUNT) },
	{ FIELD_CPU, SAMPLE, CELL(cpu, CELL_COUNT) },
	{ FIELD_TIME, SAMPLE, CELL(time, CELL_NANOSECONDS) },
	{ FIELD_PERIOD, SAMPLE, CELL(period, CELL_COUNT) },
	{ FIELD_EVENT, SAMPLE, CELL(event, CELL_TEXT) },
	{ FIELD_TRACE, SAMPLE, CELL(trace, CELL_TEXT) },
	{ FIELD_ADDR, SAMPLE, CELL(addr, CELL_ADDRESS) },
	{ FIELD_DATA_SOURCE, SAMPLE, CELL(data_src, CELL_ADDRESS) },
	{ FIELD_WEIGHT, SAMPLE, CELL(weight, CELL_COUNT) },
	{ FIELD_INSTRUCTION_LATENCY, SAMPLE, CELL(ins_lat, CELL_COUNT) },
	{ FIELD_RETIRE_LATENCY, SAMPLE, CELL(retire_lat, CELL_COUNT) },
	{ FIELD_IP, ANY, CELL(ip, CELL_ADDRESS) },
	{ FIELD_SYMBOL, ANY, CELL(sym, CELL_TEXT) },
	{ FIELD_SYMBOL_OFFSET, ANY, CELL(symoff, CELL_COUNT) },
	{ FIELD_DSO, ANY, CELL(dso, CELL_TEXT) },
	{ FIELD_SOURCE_LINE, ANY, CELL(srcfile, CELL_TEXT) },
	{ FIELD_SOURCE_LINE, ANY, CELL(srcline, CELL_COUNT) },
	{ FIELD_SYMBOL, JSON_FRAME, CELL(inlined, CELL_COUNT) },
	{ FIELD_PHYSICAL_ADDRESS, SAMPLE, CELL(phys_addr, CELL_ADDRESS) },
	{ FIELD_DATA_PAGE_SIZE, SAMPLE, CELL(data_page_size, CELL_COUNT) },
	{ FIELD_CODE_PAGE_SIZE, SAMPLE, CELL(code_page_size, CELL_COUNT) },
	{ FIELD_IP, CSV_SAMPLE, CELL(stack, CELL_TEXT) },
};

struct column_set {
	struct column items[ARRAY_SIZE(row_columns)];
	size_t count;
};

struct row_printer {
	bool is_json;
	struct frame_printer *frames;
	struct payload_printer *payloads;
	struct column_set sample_columns, frame_columns;
	VECTOR(struct row) stack;
	struct strbuf trace, folded;
	FILE *stream; /* for the renderers; it appends to `out` */
	struct strbuf *out;
};

static struct column_set choose_columns(u32 fields, enum shape shape)
{
	struct column_set set = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(row_columns); i++)
		if (row_columns[i].field & fields && row_columns[i].shapes & shape)
			set.items[set.count++] = row_columns[i].column;
	return set;
}

static ssize_t append(void *context, const char *bytes, size_t size)
{
	strbuf__add(((struct row_printer *)context)->out, bytes, size);
	return (ssize_t)size;
}

struct row_printer *row_printer__new(u32 fields, bool is_json, struct frame_printer *frames,
				     struct payload_printer *payloads)
{
	struct row_printer *printer = xmalloc(sizeof(*printer));

	*printer = (struct row_printer){
		.is_json = is_json,
		.frames = frames,
		.payloads = payloads,
		.sample_columns = choose_columns(fields, is_json ? JSON_SAMPLE : CSV_SAMPLE),
		.frame_columns = choose_columns(fields, JSON_FRAME),
		.stream = must_allocate(
			fopencookie(printer, "w", (cookie_io_functions_t){ .write = append })),
	};
	return printer;
}

void row_printer__delete(struct row_printer *printer)
{
	if (!printer)
		return;
	fclose(printer->stream);
	vector__exit(&printer->stack);
	strbuf__exit(&printer->trace);
	strbuf__exit(&printer->folded);
	free(printer);
}

static void set_place(void *context, u64 address, const struct place_name *name)
{
	struct row *row = context;

	row->ip = address;
	row->sym = name->symbol;
	row->symoff = name->symbol ? name->symbol_offset : CELL_ABSENT;
	row->dso = name->dso;
	row->srcfile = name->source.file;
	row->srcline = name->source.file ? name->source.line : CELL_ABSENT;
	row->inlined = name->is_inlined;
}

static void push_frame(void *context, u64 address, const struct place_name *name)
{
	struct row_printer *printer = context;
	struct row frame = { 0 };

	set_place(&frame, address, name);
	vector__push(&printer->stack, frame);
}

/* Outermost first, as FlameGraph folds it. */
static const char *fold_stack(struct row_printer *printer)
{
	strbuf__truncate(&printer->folded, 0);
	for (size_t i = printer->stack.count; i--;) {
		const struct row *frame = &printer->stack.items[i];

		if (frame->sym)
			strbuf__puts(&printer->folded, frame->sym);
		else
			strbuf__printf(&printer->folded, "0x%" PRIx64, frame->ip);
		strbuf__repeat(&printer->folded, ';', i > 0);
	}
	return strbuf__text(&printer->folded);
}

static struct error *open_stack(void *context, const void *row UNUSED, struct view *detail)
{
	const struct row_printer *printer = context;

	view__add(detail,
		  &(struct section){ .name = "stack",
				     .columns = printer->frame_columns.items,
				     .column_count = printer->frame_columns.count,
				     SECTION_ROWS(printer->stack.items, printer->stack.count) });
	return NULL;
}

static u64 id_cell(u32 id)
{
	return id == ID_UNKNOWN ? CELL_ABSENT : id;
}

static struct row row_of(const struct printed_sample *printed)
{
	const struct sample *sample = printed->sample;

	return (struct row){
		.comm = printed->task->comm,
		.pid = id_cell(sample->stamp.pid),
		.tid = id_cell(sample->stamp.tid),
		.cpu = id_cell(sample->stamp.cpu),
		.time = sample->stamp.time,
		.period = sample->period,
		.event = sample->stamp.evsel->name,
		.addr = sample->addr,
		.data_src = sample->data_source,
		.weight = sample->weight,
		.ins_lat = sample->instruction_latency,
		.retire_lat = sample->third_weight,
		.phys_addr = sample->physical_address,
		.data_page_size = sample->data_page_size,
		.code_page_size = sample->code_page_size,
	};
}

static void keep_fields(struct row *row, u32 fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(row_columns); i++) {
		const struct column *column = &row_columns[i].column;
		void *cell = (char *)row + column->offset;

		if (row_columns[i].field & fields)
			continue;
		if (column->type == CELL_TEXT)
			*(const char **)cell = NULL;
		else
			*(u64 *)cell = CELL_ABSENT;
	}
}

void row_printer__add(struct row_printer *printer, const struct printed_sample *printed,
		      bool has_stack, struct strbuf *out)
{
	struct row row = row_of(printed);
	const struct section section = {
		.columns = printer->sample_columns.items,
		.column_count = printer->sample_columns.count,
		.open = has_stack ? open_stack : NULL,
		.context = printer,
	};

	strbuf__truncate(&printer->trace, 0);
	if (printed->fields & FIELD_TRACE)
		payload_printer__add(printer->payloads, printed->sample, &printer->trace);
	row.trace = strbuf__text(&printer->trace);
	frame_printer__visit_ip(printer->frames, printed, set_place, &row);
	printer->stack.count = 0;
	if (has_stack)
		frame_printer__visit_stack(printer->frames, printed, push_frame, printer);
	keep_fields(&row, printed->fields);

	printer->out = out;
	if (printer->is_json) {
		/* Only opening a row can fail, and open_stack() does not. */
		error__free(section__render_json_row(&section, &row, printer->stream));
	} else {
		row.stack = fold_stack(printer);
		section__render_csv_line(&section, &row, printer->stream);
	}
	fflush(printer->stream);
}

void rows__print_names(u32 fields, FILE *out)
{
	const struct column_set set = choose_columns(fields, CSV_SAMPLE);

	section__render_csv_line(
		&(struct section){ .columns = set.items, .column_count = set.count }, NULL, out);
}
