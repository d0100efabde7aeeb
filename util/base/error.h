// SPDX-License-Identifier: GPL-2.0-only
/*
 * Errors are values. A function that can fail returns NULL, or an error that its caller now owns
 * and must return, wrap or free. Only the command dispatcher prints one.
 *
 * A message is one line with no full stop. It names the file, the cause and, where there is one,
 * the remedy: "perf.data: has no lock events; record them with 'perfline lock record'".
 */
#pragma once

#include "base/types.h"

struct error {
	char *message;
	bool is_usage;	     /* the command line is at fault */
	bool is_unsupported; /* it asks for something that upstream perf may have */
	int errnum;	     /* errno, or 0 */
	const char *file;    /* where it was raised, for -v */
	int line;
};

#define error__new(...) error__raise(__FILE__, __LINE__, false, 0, __VA_ARGS__)
#define error__usage(...) error__raise(__FILE__, __LINE__, true, 0, __VA_ARGS__)

/* The message is followed by ": " and the text of @errnum. */
#define error__system(errnum, ...) error__raise(__FILE__, __LINE__, false, errnum, __VA_ARGS__)

MUST_CHECK struct error *error__raise(const char *file, int line, bool is_usage, int errnum,
				      const char *format, ...) PRINTF(5, 6)
	__attribute__((returns_nonnull, cold));
/* A usage error for an option or a value that perfline lacks. */
#define error__unsupported(...) error__mark_unsupported(error__usage(__VA_ARGS__))

MUST_CHECK static inline struct error *error__mark_unsupported(struct error *error)
{
	error->is_unsupported = true;
	return error;
}

void error__free(struct error *error);

/* Puts "CONTEXT: " before the message. NULL stays NULL. */
MUST_CHECK struct error *error__wrap(struct error *error, const char *format, ...) PRINTF(2, 3);

/* Returns the earlier of two outcomes that is an error, and frees the other. */
MUST_CHECK struct error *error__first(struct error *earlier, struct error *later);

/* Returns from the calling function if @call fails. */
#define TRY(call)                                \
	do {                                     \
		struct error *failure_ = (call); \
		if (unlikely(failure_))          \
			return failure_;         \
	} while (0)
