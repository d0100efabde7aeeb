// SPDX-License-Identifier: GPL-2.0-only
/* Prints samples as rows of JSON or CSV. There is a column for each field that any event prints. */
#pragma once

#include <stdio.h>

#include "names/payload/payload.h"
#include "script/frames.h"

/* One for each worker, whose printers it borrows. @fields are those of all events together. */
struct row_printer *row_printer__new(u32 fields, bool is_json, struct frame_printer *frames,
				     struct payload_printer *payloads);
void row_printer__delete(struct row_printer *printer);

/* Appends a line of CSV, or an object of JSON with nothing after it. */
void row_printer__add(struct row_printer *printer, const struct printed_sample *printed,
		      bool has_stack, struct strbuf *out);

/* Writes the line of names with which CSV starts. */
void rows__print_names(u32 fields, FILE *out);
