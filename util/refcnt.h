// SPDX-License-Identifier: GPL-2.0-only
/*
 * Provides reference counts for C and C++, and a debugger that finds the get that was never put.
 *
 * An object that has several owners has a member of type refcnt_t:
 *
 *   refcnt__init(obj, member, n)              starts the count at n; the class is the text of obj
 *   refcnt__init_as(obj, member, n, "class")  the same, naming the class
 *   refcnt__get(obj, member)                  by one who holds a reference already
 *   refcnt__get_unless_zero(obj, member)      by one who does not; false if the count was zero
 *   refcnt__read(obj, member)                 the count, which other threads may change at once
 *   refcnt__put(obj, member)                  true for the last owner, who then sees every write
 *                                             of the others, and must release the object
 *   refcnt__exit(obj, member)                 just before the object is freed
 *
 * A static object starts its count with the initializer REFCNT_INIT(n), and is never traced.
 *
 * A project that keeps its own counter tells the debugger about it. obj points to the same struct
 * in each call:
 *
 *   refcnt__note_init(obj, "class")  the object has its first reference
 *   refcnt__note_get(obj)            it has one more
 *   refcnt__note_put(obj)            it is about to have one less
 *   refcnt__note_free(obj)           it is about to be freed, whatever its count
 *
 * refcnt__report() prints the objects that exist, and from the second call on, what has grown.
 *
 * These are bare atomics or nothing, and need no library, unless REFCNT_DEBUG is defined. It must
 * be defined for all the files that share an object, or for none. Then every operation is traced,
 * misuse is reported at once, and leaks at exit: see Documentation/refcnt.md.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
	int count;
#ifdef REFCNT_DEBUG
	unsigned int trace; /* which record the debugger keeps of it; 0 if none */
#endif
} refcnt_t;

#define refcnt__init(obj, member, n) refcnt__init_as(obj, member, n, #obj)

/* The caller's own reference keeps the object alive, so a get has nothing to order. */
#define REFCNT_INCREMENT(counter) ((void)__atomic_fetch_add(&(counter)->count, 1, __ATOMIC_RELAXED))
#define REFCNT_DECREMENT(counter) (__atomic_sub_fetch(&(counter)->count, 1, __ATOMIC_ACQ_REL) == 0)

#define refcnt__read(obj, member) __atomic_load_n(&(obj)->member.count, __ATOMIC_RELAXED)

/* For the macros alone. Whoever found the object also ordered the reads that follow. */
static inline bool refcnt__increment_unless_zero(refcnt_t *counter)
{
	int count = __atomic_load_n(&counter->count, __ATOMIC_RELAXED);

	while (count && !__atomic_compare_exchange_n(&counter->count, &count, count + 1, true,
						     __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		continue;
	return count != 0;
}

#ifndef REFCNT_DEBUG

#define REFCNT_INIT(n) \
	{              \
		(n)    \
	}
#define refcnt__get_unless_zero(obj, member) refcnt__increment_unless_zero(&(obj)->member)

#define refcnt__init_as(obj, member, n, class_name) ((void)((obj)->member.count = (n)))
#define refcnt__get(obj, member) REFCNT_INCREMENT(&(obj)->member)
#define refcnt__put(obj, member) REFCNT_DECREMENT(&(obj)->member)
#define refcnt__exit(obj, member) ((void)&(obj)->member)

#define refcnt__note_init(obj, class_name) ((void)(obj))
#define refcnt__note_get(obj) ((void)(obj))
#define refcnt__note_put(obj) ((void)(obj))
#define refcnt__note_free(obj) ((void)(obj))
#define refcnt__report() ((void)0)

/* Asks for every backtrace in the report, as PERF_REFCNT_DEBUG_VERBOSE=1 does. */
#define refcnt__be_verbose() ((void)0)

/* Makes the report's hint name the program's own way to ask for that, such as "-v option". */
#define refcnt__name_verbose_option(text) ((void)0)

#else

#define REFCNT_INIT(n) \
	{              \
		(n), 0 \
	}

void refcnt__be_verbose(void);
void refcnt__name_verbose_option(const char *text);
void refcnt__report(void);
void refcnt__note_free(const void *object);

/* For the macros alone. */
void refcnt__trace_init(refcnt_t *counter, int count, const char *class_name, const void *object,
			size_t size);
void refcnt__trace_get(refcnt_t *counter);
bool refcnt__trace_put(refcnt_t *counter);
bool refcnt__trace_get_unless_zero(refcnt_t *counter);
void refcnt__trace_exit(refcnt_t *counter);
void refcnt__trace_noted_init(const void *object, size_t size, const char *class_name);
void refcnt__trace_noted_get(const void *object);
void refcnt__trace_noted_put(const void *object);

/* Follows each call, so that it is no tail call, and its caller stays in the backtrace. */
#define REFCNT_KEEP_FRAME() __asm__ __volatile__("")

#define refcnt__init_as(obj, member, n, class_name)                                        \
	__extension__({                                                                    \
		__typeof__(*(obj)) *refcnt_object_ = &*(obj);                              \
		refcnt_object_->member.trace = 0; /* or analyzers take it for unset */     \
		refcnt__trace_init(&refcnt_object_->member, n, class_name, refcnt_object_, \
				   sizeof(*refcnt_object_));                               \
		REFCNT_KEEP_FRAME();                                                       \
	})

#define refcnt__get(obj, member)                            \
	__extension__({                                     \
		refcnt_t *refcnt_counter_ = &(obj)->member; \
		if (refcnt_counter_->trace)                 \
			refcnt__trace_get(refcnt_counter_); \
		else                                        \
			REFCNT_INCREMENT(refcnt_counter_);  \
		REFCNT_KEEP_FRAME();                        \
	})

#define refcnt__put(obj, member)                                                                   \
	__extension__({                                                                            \
		refcnt_t *refcnt_counter_ = &(obj)->member;                                        \
		bool refcnt_is_last_ = refcnt_counter_->trace ? refcnt__trace_put(refcnt_counter_) \
							      : REFCNT_DECREMENT(refcnt_counter_); \
		REFCNT_KEEP_FRAME();                                                               \
		refcnt_is_last_;                                                                   \
	})

#define refcnt__get_unless_zero(obj, member)                                                    \
	__extension__({                                                                         \
		refcnt_t *refcnt_counter_ = &(obj)->member;                                     \
		bool refcnt_is_got_ = refcnt_counter_->trace                                    \
					      ? refcnt__trace_get_unless_zero(refcnt_counter_)  \
					      : refcnt__increment_unless_zero(refcnt_counter_); \
		REFCNT_KEEP_FRAME();                                                            \
		refcnt_is_got_;                                                                 \
	})

#define REFCNT_NOTE(call)            \
	__extension__({              \
		call;                \
		REFCNT_KEEP_FRAME(); \
	})
#define refcnt__note_init(obj, class_name) \
	REFCNT_NOTE(refcnt__trace_noted_init(obj, sizeof(*(obj)), class_name))
#define refcnt__note_get(obj) REFCNT_NOTE(refcnt__trace_noted_get(obj))
#define refcnt__note_put(obj) REFCNT_NOTE(refcnt__trace_noted_put(obj))

#define refcnt__exit(obj, member)                            \
	__extension__({                                      \
		refcnt_t *refcnt_counter_ = &(obj)->member;  \
		if (refcnt_counter_->trace)                  \
			refcnt__trace_exit(refcnt_counter_); \
		REFCNT_KEEP_FRAME();                         \
	})

#endif

#ifdef __cplusplus
}
#endif
