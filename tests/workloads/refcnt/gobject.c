// SPDX-License-Identifier: GPL-2.0-only
/* Uses GLib's files and list stores. Its argument, if any, names the put that it forgets. */
#include <gio/gio.h>
#include <string.h>

static const char *leak = "";

static void show(const char *path)
{
	GFile *file = g_file_new_for_path(path); /* file show */
	GFileInfo *info = g_file_query_info(file, "standard::size", 0, NULL, NULL);

	if (!info && !strcmp(leak, "file"))
		return;
	g_clear_object(&info);
	g_object_unref(file);
}

static void collect(int round)
{
	GListStore *store = g_list_store_new(G_TYPE_OBJECT);

	for (int i = 0; i < 3; i++) {
		GObject *item = g_object_new(G_TYPE_OBJECT, NULL); /* item collect */

		g_list_store_append(store, item);
		if (strcmp(leak, "item") != 0)
			g_object_unref(item);
	}
	if (round % 2 && !strcmp(leak, "store"))
		g_object_ref(store); /* store collect */
	g_object_unref(store);
}

static void on_cancel(GCancellable *cancellable, int *calls)
{
	g_object_ref(cancellable); /* handler on_cancel */
	if (strcmp(leak, "handler") != 0)
		g_object_unref(cancellable);
	++*calls;
}

static void cancel(void)
{
	GCancellable *cancellable = g_cancellable_new();
	int calls = 0;

	g_signal_connect(cancellable, "cancelled", G_CALLBACK(on_cancel), &calls);
	g_cancellable_cancel(cancellable);
	g_object_unref(cancellable);
}

int main(int argc, char **argv)
{
	leak = argc > 1 ? argv[1] : leak;
	for (int round = 0; round < 8; round++) {
		show(round % 4 ? "/" : "/nonexistent");
		collect(round);
		cancel();
	}
	return 0;
}
