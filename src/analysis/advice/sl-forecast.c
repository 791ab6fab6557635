#include "analysis/advice/sl-forecast.h"

#include "analysis/facts/sl-costs.h"
#include "analysis/failures/sl-ending.h"
#include "analysis/findings/plan/sl-broadcast-advice.h"
#include "analysis/plan/sl-measure.h"

#include <glib/gi18n.h>

#define MIB (G_GINT64_CONSTANT(1) << 20)

/* Rows in memory take about this many times their compressed size in a shuffle. */
#define MEMORY_PER_SHUFFLED_BYTE 4

/* Files under this size slow down whoever reads them. */
#define SMALL_FILE_BYTES (16 * MIB)

/* A static cluster's log does not show how long an executor takes to come back. */
#define EXECUTOR_START_MS 15000

void sl_forecast_init(SlForecast *self, const SlAnalysis *analysis) {
  const SlRun *run = analysis->run;
  SlEnding ending = analysis->errors->ending;
  double duration_ms = (double)sl_run_get_duration_ms(run);

  *self = (SlForecast){
      .analysis = analysis,
      .trusted = sl_known(analysis->replay_ms) && analysis->allocated_core_ms > 0 &&
                 (ending == SL_ENDING_SUCCEEDED || ending == SL_ENDING_RECOVERED) &&
                 analysis->facts->platform.use != SL_USE_STREAM,
      .today = {duration_ms, (double)analysis->allocated_core_ms},
      .busy_ms = MAX(duration_ms - (double)analysis->blocks.spent_ms[SL_SPENT_IDLE], 1),
      .counts = sl_task_counts_new(analysis),
  };
}

void sl_forecast_clear(SlForecast *self) {
  sl_task_counts_free(self->counts);
}

double sl_forecast_get_scale(const SlForecast *self, const SlConfiguration *configuration) {
  const SlOption *size = sl_configuration_find_kind(configuration, SL_OPTION_SIZE);
  gint64 cores = sl_analysis_get_replay(self->analysis)->peak_cores;

  return size ? (double)size->total_cores / (double)MAX(cores, 1) : 1;
}

gboolean sl_finding_setting_saves(const SlFinding *finding, guint nth) {
  return finding->type != SL_FINDING_CONFIG ||
         (finding->in_force[nth].origin != SL_SET_BY_DEFAULT &&
          g_str_equal(finding->settings.items[nth].value, "true"));
}

gboolean sl_finding_is_answered(const SlFinding *finding, const SlConfiguration *configuration) {
  for (guint i = 0; i < finding->settings.n; i++) {
    const SlPair *asked = &finding->settings.items[i];
    const char *value = sl_configuration_get(configuration, asked->key);

    if (!sl_finding_setting_saves(finding, i) || g_strcmp0(value, asked->value) == 0)
      continue;

    double now = sl_setting_read_amount(asked->key, finding->in_force[i].value);
    double wanted = sl_setting_read_amount(asked->key, asked->value);
    double given = sl_setting_read_amount(asked->key, value);

    if (wanted < 0 || given < 0 || (wanted > now ? given < wanted : given > wanted))
      return FALSE;
  }
  return finding->settings.n > 0;
}

static gboolean sets_only_counts(const SlFinding *finding) {
  for (guint i = 0; i < finding->settings.n; i++)
    if (!sl_task_counts_follow(finding->settings.items[i].key))
      return FALSE;
  return finding->settings.n > 0;
}

/* A finding replays only the stages that showed its cause, as it would like them to be. What a
 * count does to those and to all others is for the task counts to say, and so is what spills. */
static gboolean brings_its_saving(const SlFinding *finding, const SlConfiguration *configuration) {
  if (finding->type == SL_FINDING_GC && finding->settings.n == 0)
    return sl_configuration_find_kind(configuration, SL_OPTION_SHAPE) != NULL;
  return finding->type != SL_FINDING_SPILL && finding->by_settings &&
         sl_finding_is_answered(finding, configuration) &&
         (!sets_only_counts(finding) || finding->type == SL_FINDING_SKEW);
}

/* A task's execution memory under the configuration, over what it had. */
static double get_memory_growth(const SlForecast *self, const SlConfiguration *configuration) {
  const SlCluster *cluster = &self->analysis->facts->cluster;
  double heap =
      sl_configuration_get_amount(configuration, cluster->heap_key, (double)cluster->heap);
  double managed_growth = MAX(heap - SL_RESERVED_HEAP_BYTES, 1) /
                          MAX((double)cluster->heap - SL_RESERVED_HEAP_BYTES, 1);

  return (cluster->off_heap > 0 ? 1 : managed_growth) *
         (sl_configuration_find_kind(configuration, SL_OPTION_SHAPE) ? 2 : 1);
}

/* The task time that a stage loses as it starts to spill; negative if it stops. */
static double time_spill(const SlFacts *facts, const SlStage *stage, gint64 n_tasks,
                         double memory_growth) {
  const SlSpill *spill = &facts->stages[stage->index].spill;
  double tasks_filled = spill->need_bytes / (double)sl_facts_get_task_memory(facts, stage);
  double fill = tasks_filled / MAX((double)stage->n_declared_tasks, 1);
  double fill_then = tasks_filled / MAX((double)n_tasks, 1) / memory_growth;

  if (sl_stage_sum(stage, SL_TASK_DISK_SPILL_BYTES) > 0)
    return spill->usual && fill_then < MIN(fill, 1) ? -spill->cost_ms : 0;
  return fill_then > MAX(SL_TASK_MEMORY_FILL, fill / SL_TASK_MEMORY_FILL) ? spill->cost_ms : 0;
}

/* Executors go once a pause outlasts the idle timeout, and the next stage waits for new ones. */
static void release_in_pauses(const SlForecast *self, double scale, SlPrediction *prediction) {
  const SlAnalysis *analysis = self->analysis;
  SlSettings settings = sl_settings_of_run(analysis->run);
  gint64 timeout_ms = sl_settings_get_ms(&settings, "spark.dynamicAllocation.executorIdleTimeout");

  for (guint i = 0; i < analysis->account.n_gaps; i++) {
    const SlGap *gap = &analysis->account.gaps[i];
    gint64 released_ms = gap->end_ms - gap->start_ms - timeout_ms;

    if (released_ms <= 0)
      continue;
    prediction->core_ms -= (double)released_ms * scale *
                           (double)sl_steps_get_at(analysis->facts->allocated, gap->end_ms - 1);
    if (gap->stage_after != SL_NONE)
      prediction->duration_ms += EXECUTOR_START_MS;
  }
}

SlPrediction sl_forecast_predict(const SlForecast *self, const SlConfiguration *configuration) {
  const SlAnalysis *analysis = self->analysis;
  const SlRun *run = analysis->run;
  const SlReplay *replay = sl_analysis_get_replay(analysis);
  double scale = sl_forecast_get_scale(self, configuration);
  g_autofree gint64 *counts = sl_task_counts_predict(self->counts, configuration, scale);
  g_autofree gint64 *writing_ms =
      sl_task_counts_predict_writing(self->counts, configuration, counts);
  const gint64 *logged = sl_task_counts_get_logged(self->counts);
  g_autoptr(SlChange) own = sl_change_new(run);
  g_autoptr(GPtrArray) changes = g_ptr_array_new();
  double memory_growth = get_memory_growth(self, configuration);
  SlPrediction prediction = self->today;

  for (guint i = 0; i < run->n_stages; i++) {
    double spill_ms = analysis->facts->stages[i].spill.need_bytes > 0
                          ? time_spill(analysis->facts, run->stages[i], counts[i], memory_growth)
                          : 0;

    if (counts[i] != logged[i])
      sl_task_counts_edit(self->counts, own, run->stages[i], counts[i], scale, spill_ms);
    else if (spill_ms != 0)
      sl_change_cut_stage(own, i, (gint64)-spill_ms);
    if (writing_ms[i] != 0)
      sl_change_cut_stage(own, i, writing_ms[i]);
  }
  for (guint i = 0; i < analysis->n_findings; i++) {
    const SlChange *change = sl_analysis_get_change(analysis, analysis->findings[i].rank);

    if (brings_its_saving(&analysis->findings[i], configuration) &&
        !g_ptr_array_find(changes, change, NULL))
      g_ptr_array_add(changes, (gpointer)change);
  }
  if (!sl_change_is_empty(own))
    g_ptr_array_add(changes, own);
  if (changes->len > 0 || scale != 1) {
    prediction =
        sl_replay_predict(replay, (const SlChange *const *)changes->pdata, changes->len, scale);
    /* The replay's own error is not a gain. */
    prediction.duration_ms *= self->today.duration_ms / MAX(replay->duration_ms, 1);
  }
  if (sl_configuration_find_kind(configuration, SL_OPTION_DYNAMIC))
    release_in_pauses(self, scale, &prediction);
  return prediction;
}

static char *find_harm_to_stage(const SlFacts *facts, const SlStage *stage, gint64 n_tasks,
                                double memory_growth) {
  gint64 n_now = stage->n_declared_tasks;
  gint64 read = sl_stage_sum(stage, SL_TASK_SHUFFLE_READ_BYTES) / n_tasks;
  gint64 shuffled = MAX(read, sl_stage_sum(stage, SL_TASK_SHUFFLE_WRITE_BYTES) / n_tasks);
  gint64 written = sl_stage_sum(stage, SL_TASK_OUTPUT_BYTES);

  if (n_tasks < n_now && (facts->stages[stage->index].spill.usual || stage->totals.n_failed > 0))
    return g_strdup_printf(_("Stage %d would get larger tasks, and they already spill or fail."),
                           (int)stage->id);
  if (n_tasks < n_now && (read > 2 * (gint64)SL_HEALTHY_PARTITION_BYTES ||
                          (double)shuffled * MEMORY_PER_SHUFFLED_BYTE >
                              memory_growth * (double)sl_facts_get_task_memory(facts, stage)))
    return g_strdup_printf(_("Each task of stage %d would shuffle %s, too much for its memory."),
                           (int)stage->id, sl_format_bytes(shuffled).text);
  if (n_tasks > 4 * n_now && written > 0 && written / n_tasks < SMALL_FILE_BYTES)
    return g_strdup_printf(_("Stage %d would write its output as files of %s."), (int)stage->id,
                           sl_format_bytes(written / n_tasks).text);
  return NULL;
}

/* The planner goes by the files under a side, or adaptive execution by its rows. */
static gint64 sum_file_bytes(const SlQuery *query, int node) {
  const SlPlan *plan = query->final_plan;
  gint64 bytes = 0;

  for (guint i = node + 1; i < plan->n_nodes && plan->nodes[i].depth > plan->nodes[node].depth; i++)
    bytes += sl_or_zero(sl_query_measure(query, (int)i, SL_MEASURE_BYTES_READ));
  return bytes;
}

/* Returns the rows' size of a side that is too large, though its files are under the threshold. */
static gint64 find_admitted_side(const SlChecker *checker, gint64 threshold) {
  static const SlOperatorKind KINDS[] = {SL_OPERATOR_SORT_MERGE_JOIN,
                                         SL_OPERATOR_SHUFFLED_HASH_JOIN};
  SlJoinBroadcast smaller;
  SlJoin join;

  for (guint i = 0; i < G_N_ELEMENTS(KINDS); i++)
    for (SlSite site = {0}; sl_checker_next_operator(checker, KINDS[i], 0, &site);) {
      if (!sl_join_read(&join, site.query, site.node) ||
          !sl_join_broadcast_read(&smaller, checker->run, site.query, &join) ||
          smaller.bytes <= sl_broadcast_get_limit(checker))
        continue;

      gint64 files = sum_file_bytes(site.query, join.sides[smaller.side].node);

      if (MIN(smaller.bytes, files > 0 ? files : G_MAXINT64) <= threshold)
        return smaller.bytes;
    }
  return SL_UNKNOWN;
}

static char *find_harm_to_joins(const SlForecast *self, const SlConfiguration *configuration) {
  static const char *const KEYS[] = {SL_BROADCAST_THRESHOLD, SL_ADAPTIVE_BROADCAST_THRESHOLD,
                                     SL_DATABRICKS_BROADCAST_THRESHOLD};
  const SlAnalysis *analysis = self->analysis;
  const SlRun *run = analysis->run;
  const SlChecker checker = {.run = run, .facts = analysis->facts, .analysis = analysis};
  SlSettings settings =
      sl_settings_of_query(run, run->n_queries > 0 ? run->queries[run->n_queries - 1] : NULL);

  for (guint i = 0; i < G_N_ELEMENTS(KEYS); i++) {
    gint64 threshold = (gint64)sl_configuration_get_amount(configuration, KEYS[i], -1);

    if (threshold <= MAX(sl_settings_get_bytes(&settings, KEYS[i]), 0))
      continue;

    gint64 admitted = find_admitted_side(&checker, threshold);

    if (sl_known(admitted))
      return g_strdup_printf(_("It would also broadcast a side of %s, too much for the memory of "
                               "the driver or an executor."),
                             sl_format_bytes(admitted).text);
    if (sl_broadcast_admits_too_much(&checker, threshold))
      return g_strdup(_("It could also broadcast a table that is too large for the memory of the "
                        "driver or an executor."));
  }
  return NULL;
}

static char *find_harm_to_cluster(const SlForecast *self, const SlConfiguration *configuration,
                                  double scale) {
  const SlFacts *facts = self->analysis->facts;
  const SlCluster *cluster = &facts->cluster;
  double most = sl_configuration_get_amount(configuration, SL_KEY_MOST_EXECUTORS,
                                            cluster->dynamic ? (double)cluster->n_allowed : -1);
  double heap = sl_configuration_get_amount(configuration, cluster->heap_key, 0);
  double cached = 0;

  for (const char *const *key = sl_executor_floor_keys; *key && most > 0; key++)
    if (sl_configuration_get_amount(configuration, *key, 0) > most)
      return g_strdup(_("Spark would refuse to start with more executors than its maximum."));
  if (sl_known(cluster->container_limit) && heap > (double)sl_cluster_get_largest_heap(cluster))
    return g_strdup_printf(_("The cluster grants no container over %s."),
                           sl_format_bytes(cluster->container_limit).text);
  for (guint i = 0; i < facts->data_sets->len && scale < 1; i++) {
    const SlDataSet *data = sl_facts_get_data_set(facts, (int)i);

    /* One of unknown size may fill all the room there is. */
    if (data->format == SL_FORMAT_CACHE)
      cached += (double)(sl_known(data->bytes) ? data->bytes : cluster->storage);
  }
  /* Tasks may evict whatever is cached beyond half of that memory. */
  if (cached > (double)cluster->storage * scale / 2)
    return g_strdup(_("The cached data might not fit on fewer executors."));
  return NULL;
}

char *sl_forecast_find_harm(const SlForecast *self, const SlConfiguration *configuration) {
  const SlRun *run = self->analysis->run;
  double scale = sl_forecast_get_scale(self, configuration);
  double memory_growth = get_memory_growth(self, configuration);
  g_autofree gint64 *counts = sl_task_counts_predict(self->counts, configuration, scale);
  const gint64 *logged = sl_task_counts_get_logged(self->counts);
  char *harm = find_harm_to_cluster(self, configuration, scale);

  for (guint i = 0; i < run->n_stages && !harm; i++)
    if (counts[i] != logged[i])
      harm = find_harm_to_stage(self->analysis->facts, run->stages[i], counts[i], memory_growth);
  return harm ? harm : find_harm_to_joins(self, configuration);
}
