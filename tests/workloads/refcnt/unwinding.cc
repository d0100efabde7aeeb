// SPDX-License-Identifier: GPL-2.0-only
/* Guards put their references as an exception, and then pthread_exit, unwind. One get has none. */
#include <pthread.h>
#include <refcnt.h>
#include <stdexcept>

namespace store {

struct Blob {
	refcnt_t refs;

	Blob() { refcnt__init_as(this, refs, 1, "Blob"); }
	void ref() { refcnt__get(this, refs); }
	void unref()
	{
		if (refcnt__put(this, refs)) {
			refcnt__exit(this, refs);
			delete this;
		}
	}
};

class Guard {
	Blob *blob;

public:
	explicit Guard(Blob *held) : blob(held) { blob->ref(); }
	~Guard() { blob->unref(); }
};

void validate(Blob *blob, int version)
{
	Guard guard(blob);

	if (version == 2)
		throw std::runtime_error("bad version");
}

void parse(Blob *blob, int version)
{
	blob->ref(); /* CULPRIT store::parse */
	validate(blob, version);
	blob->unref();
}

}

static void *leave_early(void *blob)
{
	store::Guard guard(static_cast<store::Blob *>(blob));

	pthread_exit(nullptr);
}

int main()
{
	int caught = 0;

	for (int version = 0; version < 4; version++) {
		auto *blob = new store::Blob;
		pthread_t thread;

		try {
			store::parse(blob, version);
		} catch (const std::runtime_error &) {
			caught++;
		}
		pthread_create(&thread, nullptr, leave_early, blob);
		pthread_join(thread, nullptr);
		blob->unref();
	}
	return caught != 1;
}
