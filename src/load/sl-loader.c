#include "load/sl-loader.h"

#include "base/sl-pool.h"
#include "load/sl-changes.h"
#include "load/sl-pipeline.h"

/* Polling, because monitors are silent on portal and network file systems. */
#define FOLLOW_INTERVAL_MS 1000

/* How workers reach a loader without keeping it alive. Counted. */
typedef struct {
  GMainContext *context;
  SlLoader *loader; /* main context only; NULL once it is disposed */
  gint n_snapshots; /* posted and not yet delivered */
} Mailbox;

/* Belongs to the thread that is reading, or to the loader between reads. */
typedef struct {
  Mailbox *mailbox;
  SlSource *source;
  SlPipeline *pipeline;
  SlChangeTracker tracker;
} Reading;

typedef struct {
  Mailbox *mailbox;
  SlRun *run;
  SlThresholds *thresholds;
  GCancellable *cancellable;
  GArray *flagged;
} Analysing;

/* For a stage's task data. */
typedef struct {
  SlRun *run;
  guint stage;
  GCancellable *superseded;
} Request;

typedef struct _Message Message;

struct _Message {
  void (*deliver)(SlLoader *self, Message *message);
  Mailbox *mailbox;
  GCancellable *cancellable; /* if given and cancelled, the message is stale */
  SlChanges changes;
  double fraction;
  Reading *reading; /* handed back, if the log may grow */
  GError *error;
  SlAnalysis *analysis;
  SlTaskData *task_data;
};

struct _SlLoader {
  GObject parent_instance;

  Mailbox *mailbox;
  Reading *reading; /* NULL during a read, and once there can be no other */
  SlThresholds *thresholds;
  GCancellable *cancellable, *analysis_cancellable, *request_cancellable;
  gboolean started, loaded, may_grow, following;
  GSource *follow_timer;

  SlRun *run;
  SlAnalysis *analysis;
  GHashTable *task_data; /* of run's flagged stages, by index; NULL while it is being prefetched */
  GTask *waiting;        /* a request for one of those */
};

G_DEFINE_FINAL_TYPE(SlLoader, sl_loader, G_TYPE_OBJECT)

enum {
  APP,
  EXECUTOR,
  JOB,
  STAGE,
  SQL,
  SQL_PLAN,
  PROGRESS,
  STAGE_LATE_ATTEMPT_WORK,
  RUN_AGGREGATES,
  STAGE_SPECULATION_WASTE,
  STAGE_EXECUTOR_METRICS,
  DONE,
  FINDINGS,
  TASK_DATA,
  ERROR,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void clear_mailbox(gpointer mailbox) {
  g_main_context_unref(((Mailbox *)mailbox)->context);
}

static void release_mailbox(Mailbox *mailbox) {
  g_atomic_rc_box_release_full(mailbox, clear_mailbox);
}

static void free_reading(gpointer data) {
  Reading *reading = data;

  g_clear_pointer(&reading->pipeline, sl_pipeline_free);
  sl_change_tracker_clear(&reading->tracker);
  g_object_unref(reading->source);
  release_mailbox(reading->mailbox);
  g_free(reading);
}

static void free_message(gpointer data) {
  Message *message = data;

  sl_changes_clear(&message->changes);
  g_clear_object(&message->cancellable);
  g_clear_pointer(&message->reading, free_reading);
  g_clear_error(&message->error);
  g_clear_pointer(&message->analysis, sl_analysis_unref);
  g_clear_pointer(&message->task_data, sl_task_data_unref);
  release_mailbox(message->mailbox);
  g_free(message);
}

static gboolean dispatch_message(gpointer data) {
  Message *message = data;

  if (message->mailbox->loader && !g_cancellable_is_cancelled(message->cancellable)) {
    g_autoptr(SlLoader) loader = g_object_ref(message->mailbox->loader);

    message->deliver(loader, message);
  }
  return G_SOURCE_REMOVE;
}

/* Any thread. Takes what the message holds. Messages arrive in the order they were posted. */
static void post(Mailbox *mailbox, GCancellable *stale_once, Message message) {
  g_autoptr(GSource) source = g_idle_source_new();

  message.mailbox = g_atomic_rc_box_acquire(mailbox);
  g_set_object(&message.cancellable, stale_once);
  g_source_set_priority(source, G_PRIORITY_DEFAULT);
  g_source_set_callback(source, dispatch_message, g_memdup2(&message, sizeof message),
                        free_message);
  g_source_attach(source, mailbox->context);
}

/* The task has no source object, so that dropping the loader stops it. */
static void run_in_thread(GTaskThreadFunc func, gpointer data, GCancellable *cancellable) {
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, NULL, NULL);

  g_task_set_task_data(task, data, NULL);
  g_task_run_in_thread(task, func);
}

static GCancellable *renew(GCancellable **cancellable) {
  g_cancellable_cancel(*cancellable);
  g_clear_object(cancellable);
  return *cancellable = g_cancellable_new();
}

/* Analysis and prefetch */

static void answer_request(SlLoader *self, GTask *task);

static void answer_waiting(SlLoader *self) {
  g_autoptr(GTask) task = g_steal_pointer(&self->waiting);

  if (task)
    answer_request(self, task);
}

static gboolean is_awaited(gpointer stage, gpointer task_data, gpointer unused) {
  return task_data == NULL;
}

static void stop_analysis(SlLoader *self) {
  g_cancellable_cancel(self->analysis_cancellable);
  g_hash_table_foreach_remove(self->task_data, is_awaited, NULL);
  answer_waiting(self);
}

static void deliver_findings(SlLoader *self, Message *message) {
  g_autoptr(GArray) flagged = sl_analysis_list_flagged_stages(message->analysis);

  for (guint i = 0; i < flagged->len; i++)
    if (!sl_loader_peek_task_data(self, g_array_index(flagged, guint, i)))
      g_hash_table_insert(self->task_data, GUINT_TO_POINTER(g_array_index(flagged, guint, i)),
                          NULL);
  g_clear_pointer(&self->analysis, sl_analysis_unref);
  self->analysis = sl_analysis_ref(message->analysis);
  g_signal_emit(self, signals[FINDINGS], 0, message->analysis);
}

static void deliver_task_data(SlLoader *self, Message *message) {
  g_hash_table_insert(self->task_data, GUINT_TO_POINTER(sl_task_data_get_stage(message->task_data)),
                      sl_task_data_ref(message->task_data));
  answer_waiting(self);
  g_signal_emit(self, signals[TASK_DATA], 0, message->task_data);
}

static void prefetch(guint i, gpointer data) {
  Analysing *work = data;
  SlTaskData *task_data =
      sl_task_data_new(work->run, g_array_index(work->flagged, guint, i), work->cancellable);

  if (task_data)
    post(work->mailbox, work->cancellable, (Message){deliver_task_data, .task_data = task_data});
}

static void analyse_in_thread(GTask *task, gpointer unused, gpointer data,
                              GCancellable *cancellable) {
  g_autofree Analysing *work = data;
  SlAnalysis *analysis = sl_analysis_new(work->run, work->thresholds, cancellable);

  if (analysis) {
    g_autoptr(GArray) flagged = sl_analysis_list_flagged_stages(analysis);

    post(work->mailbox, cancellable, (Message){deliver_findings, .analysis = analysis});
    work->cancellable = cancellable;
    work->flagged = flagged;
    sl_pool_for(flagged->len, prefetch, work);
  }
  g_clear_pointer(&work->thresholds, sl_thresholds_unref);
  sl_run_unref(work->run);
  release_mailbox(work->mailbox);
  g_task_return_boolean(task, TRUE);
}

static void analyse(SlLoader *self) {
  Analysing work = {g_atomic_rc_box_acquire(self->mailbox), sl_run_ref(self->run),
                    self->thresholds ? sl_thresholds_ref(self->thresholds) : NULL};

  stop_analysis(self);
  run_in_thread(analyse_in_thread, g_memdup2(&work, sizeof work),
                renew(&self->analysis_cancellable));
}

/* Reading */

static void start_reading(SlLoader *self);

static gboolean read_growth(gpointer data) {
  SlLoader *self = data;

  g_clear_pointer(&self->follow_timer, g_source_unref);
  start_reading(self);
  return G_SOURCE_REMOVE;
}

static void update_follow_timer(SlLoader *self) {
  gboolean wanted = self->following && sl_loader_can_follow(self) && self->reading;

  if (wanted && !self->follow_timer) {
    self->follow_timer = g_timeout_source_new(FOLLOW_INTERVAL_MS);
    g_source_set_callback(self->follow_timer, read_growth, self, NULL);
    g_source_attach(self->follow_timer, self->mailbox->context);
  } else if (!wanted && self->follow_timer) {
    g_source_destroy(self->follow_timer);
    g_clear_pointer(&self->follow_timer, g_source_unref);
  }
}

static void emit_indices(SlLoader *self, guint signal, const SlChanges *changes, SlChanged kind) {
  g_signal_emit(self, signals[signal], 0, changes->run, changes->indices[kind]);
}

static void emit_if_any(SlLoader *self, guint signal, const SlChanges *changes, SlChanged kind) {
  if (changes->indices[kind]->len)
    emit_indices(self, signal, changes, kind);
}

static void emit_batch(SlLoader *self, const SlChanges *changes, double fraction) {
  stop_analysis(self);
  g_hash_table_remove_all(self->task_data);
  g_clear_pointer(&self->run, sl_run_unref);
  self->run = sl_run_ref(changes->run);
  if (changes->named)
    g_signal_emit(self, signals[APP], 0, changes->run);
  emit_if_any(self, EXECUTOR, changes, SL_CHANGED_EXECUTORS);
  emit_if_any(self, JOB, changes, SL_CHANGED_JOBS);
  emit_if_any(self, STAGE, changes, SL_CHANGED_STAGES);
  emit_if_any(self, SQL, changes, SL_CHANGED_QUERIES);
  emit_if_any(self, SQL_PLAN, changes, SL_CHANGED_PLANS);
  emit_if_any(self, SQL, changes, SL_CHANGED_OPEN_QUERIES);
  emit_if_any(self, SQL_PLAN, changes, SL_CHANGED_OPEN_PLANS);
  g_signal_emit(self, signals[PROGRESS], 0, fraction, changes->run->integrity.n_lines);
}

static void deliver_snapshot(SlLoader *self, Message *message) {
  emit_batch(self, &message->changes, message->fraction);
  g_atomic_int_dec_and_test(&self->mailbox->n_snapshots);
}

static void emit_end(SlLoader *self, const SlChanges *changes) {
  emit_batch(self, changes, 1);
  emit_indices(self, STAGE_LATE_ATTEMPT_WORK, changes, SL_CHANGED_LATE_WORK);
  g_signal_emit(self, signals[RUN_AGGREGATES], 0, changes->run);
  emit_indices(self, STAGE_SPECULATION_WASTE, changes, SL_CHANGED_SPECULATION);
  emit_indices(self, STAGE_EXECUTOR_METRICS, changes, SL_CHANGED_STAGE_PEAKS);
  g_signal_emit(self, signals[APP], 0, changes->run);
  self->loaded = TRUE;
  analyse(self);
  g_signal_emit(self, signals[DONE], 0, changes->run, changes->run->integrity.n_skipped_lines);
}

static void deliver_end(SlLoader *self, Message *message) {
  /* A cancelled load ends in an error even if the reading won the race. */
  if (!message->error)
    g_cancellable_set_error_if_cancelled(self->cancellable, &message->error);
  self->reading = message->error ? NULL : g_steal_pointer(&message->reading);
  self->may_grow = self->reading != NULL;
  if (message->error)
    g_signal_emit(self, signals[ERROR], 0, message->error);
  else if (message->changes.run)
    emit_end(self, &message->changes);
  update_follow_timer(self);
}

/* While the main loop has yet to take one snapshot, no other is made. */
static gboolean post_snapshot(SlBuilder *builder, double fraction, gpointer data) {
  Reading *reading = g_task_get_task_data(data);

  if (!g_atomic_int_compare_and_exchange(&reading->mailbox->n_snapshots, 0, 1))
    return FALSE;

  SlChanges changes =
      sl_change_tracker_advance(&reading->tracker, sl_builder_snapshot(builder), FALSE);

  post(reading->mailbox, g_task_get_cancellable(data),
       (Message){deliver_snapshot, .changes = changes, .fraction = fraction});
  return TRUE;
}

static void read_in_thread(GTask *task, gpointer unused, gpointer data, GCancellable *cancellable) {
  Reading *reading = data;
  gboolean first = !reading->pipeline;
  Message end = {deliver_end};

  if (first)
    reading->pipeline = sl_pipeline_new(reading->source, &(SlLoadOptions){0});

  SlRun *run = sl_pipeline_read(reading->pipeline, first ? post_snapshot : NULL, task, cancellable,
                                &end.error);
  gboolean may_grow =
      !end.error && !(run && run->app.complete) && sl_source_may_grow(reading->source);
  Mailbox *mailbox = g_atomic_rc_box_acquire(reading->mailbox);

  if (run)
    end.changes = sl_change_tracker_advance(&reading->tracker, run, TRUE);
  end.reading = may_grow ? reading : NULL;
  post(mailbox, NULL, end);
  if (!may_grow)
    free_reading(reading);
  release_mailbox(mailbox);
  g_task_return_boolean(task, TRUE);
}

static void start_reading(SlLoader *self) {
  run_in_thread(read_in_thread, g_steal_pointer(&self->reading), self->cancellable);
}

SlLoader *sl_loader_new(SlSource *source, SlThresholds *thresholds) {
  g_return_val_if_fail(SL_IS_SOURCE(source), NULL);

  SlLoader *self = g_object_new(SL_TYPE_LOADER, NULL);

  self->reading = g_new0(Reading, 1);
  self->reading->mailbox = g_atomic_rc_box_acquire(self->mailbox);
  self->reading->source = g_object_ref(source);
  self->thresholds = thresholds ? sl_thresholds_ref(thresholds) : NULL;
  return self;
}

void sl_loader_start(SlLoader *self) {
  g_return_if_fail(!self->started);

  self->started = TRUE;
  start_reading(self);
}

void sl_loader_cancel(SlLoader *self) {
  /* No read is left to end in the error, and the findings that are awaited will not come. */
  if (self->loaded && !self->analysis && !g_cancellable_is_cancelled(self->cancellable))
    post(self->mailbox, NULL, (Message){deliver_end});
  g_cancellable_cancel(self->cancellable);
  g_cancellable_cancel(self->request_cancellable);
  stop_analysis(self);
  self->may_grow = FALSE;
  update_follow_timer(self);
}

SlRun *sl_loader_get_run(SlLoader *self) {
  return self->run;
}

void sl_loader_set_thresholds(SlLoader *self, SlThresholds *thresholds) {
  SlThresholds *old = self->thresholds;

  self->thresholds = thresholds ? sl_thresholds_ref(thresholds) : NULL;
  g_clear_pointer(&old, sl_thresholds_unref);
  if (self->loaded)
    analyse(self);
}

gboolean sl_loader_can_follow(SlLoader *self) {
  return self->may_grow;
}

void sl_loader_set_following(SlLoader *self, gboolean following) {
  self->following = following;
  update_follow_timer(self);
}

/* Task data on demand */

static void free_request(gpointer data) {
  Request *request = data;

  sl_run_unref(request->run);
  g_object_unref(request->superseded);
  g_free(request);
}

static void load_task_data_in_thread(GTask *task, gpointer unused, gpointer data,
                                     GCancellable *cancellable) {
  Request *request = data;

  g_task_return_pointer(task, sl_task_data_new(request->run, request->stage, request->superseded),
                        (GDestroyNotify)sl_task_data_unref);
}

SlTaskData *sl_loader_peek_task_data(SlLoader *self, guint stage) {
  return g_hash_table_lookup(self->task_data, GUINT_TO_POINTER(stage));
}

static void pass_on_task_data(GObject *unused, GAsyncResult *result, gpointer data) {
  g_autoptr(GTask) task = data;

  g_task_return_pointer(task, g_task_propagate_pointer(G_TASK(result), NULL),
                        (GDestroyNotify)sl_task_data_unref);
}

/* The caller's task holds the loader, so no worker may hold it and be the last to let go. */
static void build_task_data(GTask *task) {
  g_autoptr(GTask) building = g_task_new(NULL, NULL, pass_on_task_data, g_object_ref(task));

  g_task_set_task_data(building, g_task_get_task_data(task), NULL);
  g_task_run_in_thread(building, load_task_data_in_thread);
}

/* A large stage that was built twice at once would crowd the main thread off its core. */
static void answer_request(SlLoader *self, GTask *task) {
  const Request *request = g_task_get_task_data(task);
  SlTaskData *ready = sl_loader_peek_task_data(self, request->stage);

  if (ready)
    g_task_return_pointer(task, sl_task_data_ref(ready), (GDestroyNotify)sl_task_data_unref);
  else if (g_hash_table_contains(self->task_data, GUINT_TO_POINTER(request->stage)) &&
           !g_cancellable_is_cancelled(request->superseded))
    self->waiting = g_object_ref(task);
  else
    build_task_data(task);
}

void sl_loader_load_task_data_async(SlLoader *self, guint stage, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer data) {
  g_return_if_fail(self->run && stage < self->run->n_stages);

  g_autoptr(GTask) task = g_task_new(self, cancellable, callback, data);
  Request request = {sl_run_ref(self->run), stage, g_object_ref(renew(&self->request_cancellable))};

  g_task_set_task_data(task, g_memdup2(&request, sizeof request), free_request);
  answer_waiting(self);
  answer_request(self, task);
}

SlTaskData *sl_loader_load_task_data_finish(SlLoader *self, GAsyncResult *result, GError **error) {
  g_return_val_if_fail(g_task_is_valid(result, self), NULL);

  Request *request = g_task_get_task_data(G_TASK(result));

  if (g_cancellable_set_error_if_cancelled(request->superseded, error))
    return NULL;
  return g_task_propagate_pointer(G_TASK(result), error);
}

/* The type */

static void sl_loader_dispose(GObject *object) {
  SlLoader *self = SL_LOADER(object);

  self->mailbox->loader = NULL;
  sl_loader_cancel(self);
  G_OBJECT_CLASS(sl_loader_parent_class)->dispose(object);
}

static void sl_loader_finalize(GObject *object) {
  SlLoader *self = SL_LOADER(object);

  g_clear_pointer(&self->reading, free_reading);
  g_clear_pointer(&self->thresholds, sl_thresholds_unref);
  g_clear_pointer(&self->run, sl_run_unref);
  g_clear_pointer(&self->analysis, sl_analysis_unref);
  g_hash_table_unref(self->task_data);
  g_clear_object(&self->cancellable);
  g_clear_object(&self->analysis_cancellable);
  g_clear_object(&self->request_cancellable);
  release_mailbox(self->mailbox);
  G_OBJECT_CLASS(sl_loader_parent_class)->finalize(object);
}

/* second is 0 for a signal with one parameter. */
static guint new_signal(const char *name, GType first, GType second) {
  return g_signal_new(name, SL_TYPE_LOADER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                      second ? 2 : 1, first | G_SIGNAL_TYPE_STATIC_SCOPE, second);
}

static void sl_loader_class_init(SlLoaderClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sl_loader_dispose;
  G_OBJECT_CLASS(klass)->finalize = sl_loader_finalize;

  signals[APP] = new_signal("app", SL_TYPE_RUN, 0);
  signals[EXECUTOR] = new_signal("executor", SL_TYPE_RUN, G_TYPE_ARRAY);
  signals[JOB] = new_signal("job", SL_TYPE_RUN, G_TYPE_ARRAY);
  signals[STAGE] = new_signal("stage", SL_TYPE_RUN, G_TYPE_ARRAY);
  signals[SQL] = new_signal("sql", SL_TYPE_RUN, G_TYPE_ARRAY);
  signals[SQL_PLAN] = new_signal("sql-plan", SL_TYPE_RUN, G_TYPE_ARRAY);
  signals[PROGRESS] = new_signal("progress", G_TYPE_DOUBLE, G_TYPE_INT64);
  signals[STAGE_LATE_ATTEMPT_WORK] =
      new_signal("stage-late-attempt-work", SL_TYPE_RUN, G_TYPE_ARRAY);
  signals[RUN_AGGREGATES] = new_signal("run-aggregates", SL_TYPE_RUN, 0);
  signals[STAGE_SPECULATION_WASTE] =
      new_signal("stage-speculation-waste", SL_TYPE_RUN, G_TYPE_ARRAY);
  signals[STAGE_EXECUTOR_METRICS] = new_signal("stage-executor-metrics", SL_TYPE_RUN, G_TYPE_ARRAY);
  signals[DONE] = new_signal("done", SL_TYPE_RUN, G_TYPE_INT64);
  signals[FINDINGS] = new_signal("findings", SL_TYPE_ANALYSIS, 0);
  signals[TASK_DATA] = new_signal("task-data", SL_TYPE_TASK_DATA, 0);
  signals[ERROR] = new_signal("error", G_TYPE_ERROR, 0);
}

static void release_task_data(gpointer task_data) {
  if (task_data)
    sl_task_data_unref(task_data);
}

static void sl_loader_init(SlLoader *self) {
  self->mailbox = g_atomic_rc_box_new0(Mailbox);
  self->mailbox->context = g_main_context_ref_thread_default();
  self->mailbox->loader = self;
  self->cancellable = g_cancellable_new();
  self->task_data = g_hash_table_new_full(NULL, NULL, NULL, release_task_data);
}
