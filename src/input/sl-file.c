#include "input/sl-file.h"

#define IN_PROGRESS_SUFFIX ".inprogress"

GQuark sl_store_error_quark(void) {
  return g_quark_from_static_string("sl-store-error");
}

gboolean sl_error_is_not_about_the_file(const GError *error) {
  return error->domain == SL_STORE_ERROR || error->domain == G_FILE_ERROR ||
         g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

gboolean sl_error_stops_all_files(const GError *error) {
  return error->domain == SL_STORE_ERROR ? error->code == SL_STORE_ERROR_UNREACHABLE
                                         : sl_error_is_not_about_the_file(error);
}

gpointer sl_file_alloc(gsize size, const SlFileClass *class, const char *name) {
  SlFile *self = g_atomic_rc_box_alloc0(size);

  self->class = class;
  self->name = g_utf8_make_valid(name, -1);
  self->size = self->modified_ms = SL_UNKNOWN;
  return self;
}

SlFile *sl_file_ref(SlFile *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  SlFile *self = data;

  self->class->clear(self);
  g_free(self->name);
  g_free(self->version);
  g_free(self->id);
}

void sl_file_unref(SlFile *self) {
  g_atomic_rc_box_release_full(self, clear);
}

SlFile *sl_file_query(SlFile *self, GCancellable *cancellable, GError **error) {
  g_autoptr(GError) failure = NULL;
  SlFile *now = self->class->query(self, cancellable, &failure);

  if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) &&
      g_str_has_suffix(self->name, IN_PROGRESS_SUFFIX)) {
    g_autofree char *name = g_strndup(self->name, strlen(self->name) - strlen(IN_PROGRESS_SUFFIX));
    g_autoptr(SlFile) finished = *name ? self->class->dup_relative(self, name) : NULL;

    now = finished ? finished->class->query(finished, cancellable, NULL) : NULL;
  }
  if (!now)
    g_propagate_error(error, g_steal_pointer(&failure));
  return now;
}
