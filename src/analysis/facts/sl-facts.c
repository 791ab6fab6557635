#include "analysis/facts/sl-facts-private.h"

#include "base/sl-order.h"
#include "base/sl-pool.h"

/* What launching a task costs on a warm cluster, for a log that does not tell. */
#define USUAL_TASK_OVERHEAD_MS 10

/* A program that does nothing for this long, and never names a script, is a notebook. */
#define NOTEBOOK_PAUSE_MS 120000

/* The lower quartile over stages, since the first ones also pay for warming up. */
static double measure_task_overhead(const SlRun *run) {
  const double us_per_ms = 1000;
  g_autofree gint64 *means_us = g_new(gint64, run->n_stages);
  guint n = 0;

  for (guint i = 0; i < run->n_stages; i++) {
    const SlTaskTotals *totals = &run->stages[i]->totals;
    gint64 outside_ms = totals->sum[SL_TASK_DURATION_MS] - totals->sum[SL_TASK_RUN_MS];

    if (totals->n_succeeded == run->stages[i]->tasks.n && sl_known(totals->sum[SL_TASK_RUN_MS]))
      means_us[n++] = CLAMP(outside_ms, 0, G_MAXINT32) * us_per_ms / totals->n_succeeded;
  }
  return n > 0 ? sl_select(means_us, n, n / 4) / us_per_ms : USUAL_TASK_OVERHEAD_MS;
}

static guint count_long_pauses(const SlRun *run) {
  gint64 busy_until_ms = run->app.start_ms;
  guint n = 0;

  for (guint i = 0; i < run->n_jobs; i++) {
    const SlJob *job = run->jobs[i];
    const SlSpan *span = job->query == SL_NONE ? &job->span : &run->queries[job->query]->span;

    n += span->start_ms - busy_until_ms > NOTEBOOK_PAUSE_MS;
    busy_until_ms = MAX(busy_until_ms, span->end_ms);
  }
  return n + (run->app.end_ms - busy_until_ms > NOTEBOOK_PAUSE_MS);
}

/* Jupyter starts Spark as any Python program does, so only the code's places tell them apart. */
static void refine_platform(SlFacts *self) {
  SlPlatform *platform = &self->platform;
  gboolean embedded = g_str_has_suffix(sl_run_get_command(self->run), "pyspark-shell");

  if (self->code.has_python)
    platform->language = SL_LANGUAGE_PYTHON;
  if (platform->use == SL_USE_BATCH && platform->vendor != SL_VENDOR_DATABRICKS &&
      (self->code.has_typed_in ||
       (embedded && !self->code.has_script && count_long_pauses(self->run) > 0)))
    platform->use = SL_USE_SHELL;
}

static void read_stage(guint i, gpointer data) {
  SlFacts *self = data;

  sl_stage_facts_read(&self->stages[i], &self->operators, &self->platform, self->run->stages[i]);
}

SlFacts *sl_facts_new(const SlRun *run, SlSteps allocated) {
  SlFacts *self = g_new(SlFacts, 1);
  g_autofree gboolean *served = g_new0(gboolean, run->n_stages);

  *self = (SlFacts){
      .run = run,
      .platform = sl_platform_read(run),
      .stages = g_new(SlStageFacts, run->n_stages),
      .data_sets = g_ptr_array_new_with_free_func((GDestroyNotify)sl_data_set_free),
      .task_overhead_ms = measure_task_overhead(run),
      .allocated = allocated,
  };
  sl_code_init(&self->code, run);
  refine_platform(self);
  self->cluster =
      sl_cluster_read(run, &self->platform, sl_steps_get_peak(allocated, G_MININT64, G_MAXINT64));
  sl_operator_index_init(&self->operators, run);
  sl_pool_for_batched(run->n_stages, read_stage, self);

  for (guint i = run->n_stages; i-- > 0;)
    if (run->stages[i]->writes_shuffle && run->stages[i]->info->rdd_id >= 0)
      *sl_int_map_slot(&self->writers, run->stages[i]->info->rdd_id) = i;

  GPtrArray *caches = sl_facts_find_caches(self, served);

  sl_facts_find_sources(self, served);
  sl_facts_add_caches(self, caches);
  sl_facts_find_warm_ups(self);
  sl_facts_find_spills(self);
  return self;
}

void sl_facts_free(SlFacts *self) {
  sl_int_map_clear(&self->writers);
  g_free(self->warm_ms);
  g_ptr_array_unref(self->data_sets);
  g_free(self->stages);
  sl_operator_index_clear(&self->operators);
  sl_code_clear(&self->code);
  g_free(self);
}

const SlStage *sl_facts_find_parent(const SlFacts *self, const SlStage *stage, guint nth) {
  const SlStageInfo *info = nth < stage->info->n_parents
                                ? sl_run_find_stage_info(self->run, stage->info->parent_ids[nth])
                                : NULL;
  gint64 index = info && info->rdd_id >= 0 ? sl_int_map_get(&self->writers, info->rdd_id) : SL_NONE;

  return index == SL_NONE ? NULL : self->run->stages[index];
}

const SlCodeSite *sl_facts_get_code(const SlFacts *self, const SlStage *stage) {
  return stage->job == SL_NONE ? NULL : &self->code.sites[self->code.of_job[stage->job]];
}

char *sl_facts_dup_stage_code(const SlFacts *self, const SlStage *stage) {
  const SlCodeSite *site = sl_facts_get_code(self, stage);
  char *own = sl_code_dup_user_call(&self->code, stage->info->name);
  g_autofree char *text = !own && site ? sl_code_site_dup_text(site) : NULL;

  return text && *text ? g_steal_pointer(&text) : own;
}

gint64 sl_facts_get_split_bytes(const SlFacts *self, const SlStage *stage, gint64 bytes,
                                gint64 n_files) {
  static const char *const COUNTS[] = {"spark.sql.files.minPartitionNum",
                                       "spark.sql.leafNodeDefaultParallelism",
                                       "spark.default.parallelism"};
  SlSettings settings = sl_settings_of_stage(self->run, stage);
  double open = sl_or_zero(sl_settings_get_bytes(&settings, "spark.sql.files.openCostInBytes"));
  gint64 most = sl_settings_get_bytes(&settings, "spark.sql.files.maxPartitionBytes");
  /* Spark counts the cores that it has when it plans, and takes a cluster for at least two. */
  gint64 planned_ms = settings.query ? settings.query->span.start_ms : stage->span.start_ms;
  double count = MAX(sl_steps_get_at(self->allocated, planned_ms),
                     self->platform.manager == SL_MANAGER_LOCAL ? 1 : 2);

  for (guint i = G_N_ELEMENTS(COUNTS); i-- > 0;)
    if (sl_settings_get_number(&settings, COUNTS[i]) >= 1)
      count = sl_settings_get_number(&settings, COUNTS[i]);
  return MAX(MIN(most, MAX(open, (bytes + sl_or_zero(n_files) * open) / count)), 1);
}

SlDataSet *sl_data_set_new(char *name, SlDataFormat format) {
  SlDataSet *self = g_new(SlDataSet, 1);

  *self = (SlDataSet){
      .name = name,
      .format = format,
      .splitting = sl_data_format_is_columnar(format) || format == SL_FORMAT_AVRO
                       ? SL_SPLITS_YES
                       : SL_SPLITS_UNKNOWN,
      .bytes = SL_UNKNOWN,
      .reads = g_array_new(FALSE, FALSE, sizeof(SlDataUse)),
      .writes = g_array_new(FALSE, FALSE, sizeof(SlDataUse)),
      .kept_share = SL_UNKNOWN,
  };
  return self;
}

void sl_data_set_free(SlDataSet *self) {
  g_free(self->name);
  g_free(self->location);
  g_array_unref(self->reads);
  g_array_unref(self->writes);
  g_free(self);
}

const char *sl_data_format_get_name(SlDataFormat format) {
  static const char *const NAMES[] = {"",     "Parquet", "ORC",  "Avro", "CSV",
                                      "JSON", "XML",     "text", "JDBC", ""};

  return NAMES[format];
}
