#include "analysis/facts/sl-facts-private.h"

#include "analysis/plan/sl-cost.h"
#include "analysis/plan/sl-measure.h"

/* Spark has no timer for spilling. Each byte is serialised, compressed, written, read back and
 * merged, which one core does at about 100 MB of disk bytes a second. */
#define SPILL_BYTES_PER_MS 100000.0

/* A hash aggregate that spills also sorts all its groups, which it would not have otherwise. */
#define SORTED_GROUP_MS 0.8e-3

/* The rows must still be read, and sorted or grouped, without a spill. */
#define LARGEST_COST_SHARE 0.6

/* Where the log lacks a spill's size in memory, it is taken as this many times that on disk. */
#define MEMORY_PER_DISK_BYTE 3

/* A group's two row headers, lengths and slots in the hash table, and then each of its columns. */
#define GROUP_BYTES 56
#define COLUMN_BYTES 8

/* No shorter stage gathers enough groups to matter. */
#define LEAST_STAGE_MS 1000

/* Of the mean task's rows. */
#define HOT_RATIO 2

gint64 sl_facts_get_task_memory(const SlFacts *self, const SlStage *stage) {
  return MAX(self->cluster.execution / MAX(self->cluster.cores / stage->task_cpus, 1), 1);
}

gboolean sl_stage_task_is_hot(const SlStage *stage, gint64 n_rows_read) {
  return (double)n_rows_read * stage->tasks.n >
         HOT_RATIO * (double)sl_stage_sum(stage, SL_TASK_SHUFFLE_READ_RECORDS);
}

/* Of a stage that spilled, only the aggregates that did so count. */
static void add_aggregate(SlSpill *self, const SlSite *site) {
  if (!g_str_equal(sl_site_get_node(site)->name, "HashAggregate"))
    return;

  double n_groups = (double)sl_or_zero(sl_query_count_rows(site->query, (int)site->node));

  if (sl_stage_sum(site->stage, SL_TASK_DISK_SPILL_BYTES) > 0) {
    if (sl_query_measure(site->query, (int)site->node, SL_MEASURE_SPILL_BYTES) > 0)
      self->cost_ms += n_groups * SORTED_GROUP_MS;
    return;
  }
  /* Fewer tasks would meet many of the same groups, and the log does not say how many. */
  if (strstr(sl_site_get_node(site)->text, "partial_"))
    return;

  guint n_columns = sl_cost_count_columns(site->query->final_plan, site->node);

  self->need_bytes = MAX(self->need_bytes, n_groups * (GROUP_BYTES + COLUMN_BYTES * n_columns));
  self->cost_ms = MAX(self->cost_ms, n_groups * SORTED_GROUP_MS);
}

static void read_spilled(SlSpill *self, const SlFacts *facts, const SlStage *stage) {
  g_autofree gint64 *spilled = sl_tasks_dup(&stage->tasks, SL_TASK_DISK_SPILL_BYTES);
  g_autofree gint64 *rows = sl_tasks_dup(&stage->tasks, SL_TASK_SHUFFLE_READ_RECORDS);
  double on_disk = (double)sl_stage_sum(stage, SL_TASK_DISK_SPILL_BYTES);
  double held = (double)sl_stage_sum(stage, SL_TASK_MEMORY_SPILL_BYTES);
  double n_spilled = 0;

  for (guint row = 0; row < stage->tasks.n; row++) {
    n_spilled += spilled[row] > 0;
    self->usual |= spilled[row] > 0 && !sl_stage_task_is_hot(stage, rows[row]);
  }
  self->need_bytes = (held > 0 ? held : on_disk * MEMORY_PER_DISK_BYTE) +
                     (double)sl_facts_get_task_memory(facts, stage) * stage->tasks.n;
  self->cost_ms = MIN(MAX(on_disk / SPILL_BYTES_PER_MS, self->cost_ms * n_spilled / stage->tasks.n),
                      LARGEST_COST_SHARE * (double)sl_stage_sum(stage, SL_TASK_RUN_MS));
}

void sl_facts_find_spills(SlFacts *self) {
  const SlRun *run = self->run;

  for (SlSite site = {0};
       sl_operator_index_next(&self->operators, SL_OPERATOR_AGGREGATE, LEAST_STAGE_MS, &site);)
    add_aggregate(&self->stages[site.stage->index].spill, &site);
  for (guint i = 0; i < run->n_stages; i++)
    if (sl_stage_sum(run->stages[i], SL_TASK_DISK_SPILL_BYTES) > 0)
      read_spilled(&self->stages[i].spill, self, run->stages[i]);
}
