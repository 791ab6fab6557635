#include "base/sl-error.h"
#include "load/sl-loader.h"
#include "support/test-support.h"

#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <glib/gstdio.h>

/* Records a loader's signals by name. */
typedef struct {
  SlLoader *loader;
  GString *signals;
  GArray *planned;      /* query indices, from sql-plan */
  SlAnalysis *analysis; /* the latest, which the loader holds */
  GError *error;
  GThread *thread;
} Recorder;

static void record(GClosure *closure, GValue *result, guint n_values, const GValue *values,
                   gpointer hint, gpointer unused) {
  Recorder *recorder = closure->data;
  const char *name = g_signal_name(((GSignalInvocationHint *)hint)->signal_id);

  g_assert_true(g_thread_self() == recorder->thread);
  g_string_append_printf(recorder->signals, "%s ", name);
  if (g_str_equal(name, "findings"))
    recorder->analysis = g_value_peek_pointer(&values[1]);
  if (g_str_equal(name, "progress") && g_value_get_double(&values[1]) == 1)
    g_string_append(recorder->signals, "1 ");
  if (g_str_equal(name, "error"))
    recorder->error = g_value_dup_boxed(&values[1]);
  if (g_str_equal(name, "sql-plan")) {
    GArray *indices = g_value_get_boxed(&values[2]);

    g_array_append_vals(recorder->planned, indices->data, indices->len);
  }
}

static void start(Recorder *recorder, SlSource *source) {
  guint n_signals;

  *recorder = (Recorder){sl_loader_new(source, NULL), g_string_new(NULL),
                         g_array_new(FALSE, FALSE, sizeof(guint)), .thread = g_thread_self()};
  g_object_unref(source);

  g_autofree guint *ids = g_signal_list_ids(SL_TYPE_LOADER, &n_signals);

  for (guint i = 0; i < n_signals; i++) {
    GClosure *closure = g_closure_new_simple(sizeof(GClosure), recorder);

    g_closure_set_marshal(closure, record);
    g_signal_connect_closure_by_id(recorder->loader, ids[i], 0, closure, FALSE);
  }
  sl_loader_start(recorder->loader);
}

static void start_path(Recorder *recorder, const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);

  start(recorder, test_open_file(file, NULL));
}

static void clear_recorder(Recorder *recorder) {
  g_clear_object(&recorder->loader);
  g_string_free(recorder->signals, TRUE);
  g_array_unref(recorder->planned);
  g_clear_error(&recorder->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recorder, clear_recorder)

static void wait_for(Recorder *recorder, const char *signals) {
  while (!strstr(recorder->signals->str, signals)) {
    g_assert_no_error(recorder->error);
    g_main_context_iteration(NULL, TRUE);
  }
}

static void wait_for_prefetch(Recorder *recorder) {
  wait_for(recorder, "findings ");

  g_autoptr(GArray) flagged = sl_analysis_list_flagged_stages(recorder->analysis);

  for (guint i = 0; i < flagged->len; i++)
    while (!sl_loader_peek_task_data(recorder->loader, g_array_index(flagged, guint, i)))
      g_main_context_iteration(NULL, TRUE);
}

static void test_order(void) {
  g_auto(Recorder) recorder;

  start_path(&recorder, test_fixture("planted/skewed_join.zstd"));
  wait_for_prefetch(&recorder);
  g_assert_true(g_regex_match_simple(
      "^((app )?(executor )?(job )?(stage )?(sql )?(sql-plan )?progress )+1 "
      "stage-late-attempt-work "
      "run-aggregates stage-speculation-waste stage-executor-metrics app done findings "
      "(task-data )+$",
      recorder.signals->str, 0, 0));
  g_assert_cmpuint(recorder.planned->len, ==, sl_loader_get_run(recorder.loader)->n_queries);
  g_assert_false(sl_loader_can_follow(recorder.loader));
}

typedef struct {
  gboolean finished;
  SlTaskData *data;
  GError *error;
} Reply;

static void take_reply(GObject *loader, GAsyncResult *result, gpointer data) {
  Reply *reply = data;

  reply->data = sl_loader_load_task_data_finish(SL_LOADER(loader), result, &reply->error);
  reply->finished = TRUE;
}

static void test_task_data_on_demand(void) {
  g_auto(Recorder) recorder;
  Reply stale = {0}, fresh = {0};

  start_path(&recorder, test_fixture("planted/skewed_join.zstd"));
  wait_for_prefetch(&recorder);
  g_assert_null(sl_loader_peek_task_data(recorder.loader, 1));
  sl_loader_load_task_data_async(recorder.loader, 0, NULL, take_reply, &stale);
  sl_loader_load_task_data_async(recorder.loader, 1, NULL, take_reply, &fresh);
  while (!stale.finished || !fresh.finished)
    g_main_context_iteration(NULL, TRUE);
  g_assert_error(stale.error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint(sl_task_data_get_stage(fresh.data), ==, 1);
  g_error_free(stale.error);
  sl_task_data_unref(fresh.data);
}

static void note_release(gpointer place, GObject *loader, gboolean is_last) {
  g_atomic_pointer_set((GThread **)place, is_last ? g_thread_self() : NULL);
  g_main_context_wakeup(NULL);
}

/* Were a request's reference the last, the thread that drops it would dispose of the loader. */
static void test_released_on_its_own_thread(void) {
  g_auto(Recorder) recorder;
  GThread *releaser = NULL;

  start_path(&recorder, test_fixture("planted/skewed_join.zstd"));
  wait_for_prefetch(&recorder);
  g_object_add_toggle_ref(G_OBJECT(recorder.loader), note_release, &releaser);
  g_object_unref(recorder.loader);
  for (guint round = 0; round < 2000; round++) {
    Reply reply = {0};

    sl_loader_load_task_data_async(recorder.loader, 1, NULL, take_reply, &reply);
    while (!g_atomic_pointer_get(&releaser))
      g_main_context_iteration(NULL, TRUE);
    g_assert_true(g_atomic_pointer_get(&releaser) == g_thread_self());
    sl_task_data_unref(reply.data);
  }
  g_object_remove_toggle_ref(g_object_ref(G_OBJECT(recorder.loader)), note_release, &releaser);
}

typedef enum {
  THEN_WAIT,
  THEN_ANALYSE_AGAIN,
  THEN_CANCEL,
} Then;

typedef struct {
  Reply reply;
  Then then;
  guint stage;
} EarlyRequest;

static void ask_for_flagged_stage(SlLoader *loader, SlAnalysis *analysis, EarlyRequest *request) {
  g_signal_handlers_disconnect_by_data(loader, request);
  request->stage = analysis->findings[0].stages[0];
  sl_loader_load_task_data_async(loader, request->stage, NULL, take_reply, &request->reply);
  if (request->then == THEN_ANALYSE_AGAIN)
    sl_loader_set_thresholds(loader, NULL);
  else if (request->then == THEN_CANCEL)
    sl_loader_cancel(loader);
}

static void test_request_during_prefetch(void) {
  for (Then then = THEN_WAIT; then <= THEN_CANCEL; then++) {
    g_auto(Recorder) recorder;
    EarlyRequest request = {.then = then};

    start_path(&recorder, test_fixture("planted/skewed_join.zstd"));
    g_signal_connect(recorder.loader, "findings", G_CALLBACK(ask_for_flagged_stage), &request);
    while (!request.reply.finished)
      g_main_context_iteration(NULL, TRUE);

    g_autoptr(SlTaskData) data = request.reply.data;
    g_autoptr(GError) error = request.reply.error;

    if (then == THEN_CANCEL)
      g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    else
      g_assert_cmpuint(sl_task_data_get_stage(data), ==, request.stage);
    if (then == THEN_WAIT)
      g_assert_true(data == sl_loader_peek_task_data(recorder.loader, request.stage));
  }
}

static void test_not_a_log(void) {
  g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_data("hello\n", 6, NULL);
  g_auto(Recorder) recorder;

  start(&recorder, sl_source_new_for_stream(stream, "notes", NULL));
  wait_for(&recorder, "error ");
  g_assert_error(recorder.error, SL_ERROR, SL_ERROR_NOT_A_LOG);
  g_assert_null(strstr(recorder.signals->str, "done"));
}

/* Starts loading from a pipe that stalls, and waits until its stages have been announced.
 * Returns the writing end. */
static int start_endless(Recorder *recorder, gpointer *source_alive) {
  g_autoptr(GString) text = test_read_log(test_fixture("runs/adaptive_tour.zstd"));
  int ends[2];

  g_assert_true(g_unix_open_pipe(ends, FD_CLOEXEC, NULL));

  g_autoptr(GInputStream) stream = g_unix_input_stream_new(ends[0], TRUE);

  *source_alive = sl_source_new_for_stream(stream, "pipe", NULL);
  start(recorder, g_object_ref(*source_alive));
  g_assert_cmpint(write(ends[1], text->str, text->len), ==, text->len);
  wait_for(recorder, "stage ");
  return ends[1];
}

/* The load has stopped once it has let go of its source. */
static void wait_until_released(GObject *source) {
  while (g_atomic_int_get(&source->ref_count) > 1) {
    g_main_context_iteration(NULL, FALSE);
    g_usleep(1000);
  }
  g_object_unref(source);
  while (g_main_context_iteration(NULL, FALSE))
    ;
}

static void test_cancel(void) {
  g_auto(Recorder) recorder;
  gpointer source;
  int pipe_end = start_endless(&recorder, &source);

  g_assert_cmpuint(sl_loader_get_run(recorder.loader)->n_stages, >, 0);
  g_string_truncate(recorder.signals, 0);
  sl_loader_cancel(recorder.loader);
  wait_until_released(source);
  g_assert_cmpstr(recorder.signals->str, ==, "error ");
  g_assert_error(recorder.error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_close(pipe_end, NULL);
}

static void test_cancel_during_analysis(void) {
  g_auto(Recorder) recorder;

  start_path(&recorder, test_fixture("planted/skewed_join.zstd"));
  g_signal_connect(recorder.loader, "done", G_CALLBACK(sl_loader_cancel), NULL);
  while (!recorder.error)
    g_main_context_iteration(NULL, TRUE);
  g_assert_error(recorder.error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_true(g_str_has_suffix(recorder.signals->str, "done error "));
}

/* The main loop is busy while the log comes, so a snapshot is refused; then the source stalls. */
static void test_newest_data_is_shown(void) {
  g_autoptr(GString) text = test_read_log(test_fixture("runs/adaptive_tour.zstd"));
  g_autoptr(SlRun) whole = test_load_text(text->str);
  gssize half = text->len / 2, rest = text->len - half;
  g_auto(Recorder) recorder;
  int ends[2];

  g_assert_true(g_unix_open_pipe(ends, FD_CLOEXEC, NULL));

  g_autoptr(GInputStream) stream = g_unix_input_stream_new(ends[0], TRUE);
  SlSource *source = sl_source_new_for_stream(stream, "pipe", NULL);

  start(&recorder, g_object_ref(source));
  g_assert_cmpint(write(ends[1], text->str, half), ==, half);
  while (!g_main_context_pending(NULL))
    g_usleep(1000);
  g_assert_cmpint(write(ends[1], text->str + half, rest), ==, rest);
  g_usleep(G_USEC_PER_SEC / 2);
  while (!sl_loader_get_run(recorder.loader) ||
         sl_loader_get_run(recorder.loader)->n_stages < whole->n_stages)
    g_main_context_iteration(NULL, TRUE);
  g_assert_null(strstr(recorder.signals->str, "done"));
  g_clear_object(&recorder.loader);
  wait_until_released(G_OBJECT(source));
  g_close(ends[1], NULL);
}

static void test_drop_while_loading(void) {
  g_auto(Recorder) recorder;
  gpointer source;
  int pipe_end = start_endless(&recorder, &source);

  g_string_truncate(recorder.signals, 0);
  g_clear_object(&recorder.loader);
  wait_until_released(source);
  g_assert_cmpstr(recorder.signals->str, ==, "");
  g_close(pipe_end, NULL);
}

static void test_follow(gconstpointer fixture) {
  g_autoptr(SlRun) whole = test_load_path(test_fixture(fixture));
  g_autofree char *expected = test_describe_run(whole);
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *bytes = NULL;
  g_autofree char *path = g_build_filename(folder, "log.inprogress", NULL);
  g_autofree char *final_path = g_build_filename(folder, "log", NULL);
  FILE *file = fopen(path, "wb");
  g_auto(Recorder) recorder = {0};
  gsize size;

  g_assert_true(g_file_get_contents(test_fixture(fixture), &bytes, &size, NULL));
  for (guint third = 0; third < 3; third++) {
    gsize from = size * (third ? third + 1 : 0) / 4, to = size * (third + 2) / 4;

    g_assert_cmpuint(fwrite(bytes + from, 1, to - from, file), ==, to - from);
    g_assert_cmpint(third < 2 ? fflush(file) : fclose(file) || g_rename(path, final_path), ==, 0);
    if (third == 0) {
      start_path(&recorder, path);
      sl_loader_set_following(recorder.loader, TRUE);
    }
    wait_for_prefetch(&recorder);
    g_string_truncate(recorder.signals, 0);
    g_assert_cmpint(sl_loader_can_follow(recorder.loader), ==, third < 2);
  }

  g_autofree char *actual = test_describe_run(sl_loader_get_run(recorder.loader));

  g_assert_true(g_str_equal(actual, expected));
  g_assert_cmpuint(recorder.planned->len, ==, whole->n_queries);
  g_unlink(final_path);
  g_rmdir(folder);
}

/* LeakSanitizer and ThreadSanitizer give this its teeth. */
static void test_many_at_once(void) {
  for (guint round = 0; round < 25; round++) {
    Recorder recorders[4];

    for (guint i = 0; i < G_N_ELEMENTS(recorders); i++)
      start_path(&recorders[i], test_fixture("planted/skewed_join.zstd"));
    sl_loader_cancel(recorders[0].loader);
    wait_for(&recorders[1], "done ");
    wait_for_prefetch(&recorders[2]);
    g_assert_cmpint(sl_loader_get_run(recorders[2].loader)->counts.n_queries, ==, 1);
    for (guint i = 0; i < G_N_ELEMENTS(recorders); i++)
      clear_recorder(&recorders[i]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/loader/many-at-once", test_many_at_once);
  g_test_add_func("/loader/order", test_order);
  g_test_add_func("/loader/task-data-on-demand", test_task_data_on_demand);
  g_test_add_func("/loader/released-on-its-own-thread", test_released_on_its_own_thread);
  g_test_add_func("/loader/request-during-prefetch", test_request_during_prefetch);
  g_test_add_func("/loader/not-a-log", test_not_a_log);
  g_test_add_func("/loader/cancel", test_cancel);
  g_test_add_func("/loader/cancel-during-analysis", test_cancel_during_analysis);
  g_test_add_func("/loader/newest-data-is-shown", test_newest_data_is_shown);
  g_test_add_func("/loader/drop-while-loading", test_drop_while_loading);
  g_test_add_data_func("/loader/follow/plain", "formats/local-1798874875894", test_follow);
  g_test_add_data_func("/loader/follow/zstd", "runs/adaptive_tour.zstd", test_follow);
  return g_test_run();
}
