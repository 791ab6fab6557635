#include "analysis/facts/sl-costs.h"

/* Deserialising takes a few milliseconds on a warm executor and about a second on a cold one, whose
 * first tasks then lose up to four times that again. */
#define WARM_UP_PER_DESERIALIZE 5

/* What one core gets through in a plain scan, so the least time that data can have taken. */
#define BYTES_PER_MS 100000.0
#define ROWS_PER_MS 5000.0

/* A task with no data still opens readers and writers. That takes up to a few times its launch,
 * which follows the machine's speed and load. Python adds a round trip to the worker. */
#define SETUP_PER_LAUNCH 4

typedef struct {
  double least_ms, most_ms;
} Setup;

static const Setup JVM_SETUP = {10, 75}, PYTHON_SETUP = {60, 300};

/* After this many tasks of a stage, the JVM has compiled their set-up. One that reads a shuffle
 * then needs about its launch again, this much for each block, and the time to write its files. */
#define UNCOMPILED_TASKS 200.0
#define BLOCK_MS 0.02

/* To serialise an RDD's record, and to read it back into a group, by the records of the JVM or the
 * compressed bytes of Python's batches. The user's own code takes the rest of a stage, at least. */
#define RECORD_WRITE_MS 1e-3
#define RECORD_READ_MS 1.3e-3
#define PICKLED_WRITE_MS 2e-4
#define PICKLED_READ_MS 2e-4
#define MOST_WRITING_SHARE 0.5
#define MOST_READING_SHARE 0.85

static double get_setup(Setup setup, double launch_ms, guint n_tasks) {
  return MIN(SETUP_PER_LAUNCH * launch_ms + setup.least_ms * n_tasks, setup.most_ms * n_tasks);
}

static double get_jvm_setup(const SlStage *stage, double launch_ms) {
  double setup_ms = get_setup(JVM_SETUP, launch_ms, stage->tasks.n);
  double n_blocks = (double)(sl_stage_sum(stage, SL_TASK_LOCAL_BLOCKS) +
                             sl_stage_sum(stage, SL_TASK_REMOTE_BLOCKS));
  double compiled_ms = launch_ms + n_blocks * BLOCK_MS + sl_costs_get_shuffle_write(stage);

  if (n_blocks == 0 || stage->tasks.n <= UNCOMPILED_TASKS || compiled_ms > setup_ms)
    return setup_ms;
  return compiled_ms + (setup_ms - compiled_ms) * UNCOMPILED_TASKS / stage->tasks.n;
}

gint64 sl_costs_get_warm_up(gint64 deserialize_ms) {
  return CLAMP(deserialize_ms, 0, SL_LONGEST_WARM_UP_MS / WARM_UP_PER_DESERIALIZE) *
         WARM_UP_PER_DESERIALIZE;
}

gint64 sl_costs_get_bytes(const SlStage *stage) {
  const gint64 *sum = stage->totals.sum;
  gint64 written =
      sl_or_zero(sum[SL_TASK_OUTPUT_BYTES]) + sl_or_zero(sum[SL_TASK_SHUFFLE_WRITE_BYTES]);

  return sl_or_zero(MAX(sum[SL_TASK_READ_BYTES], written));
}

gint64 sl_costs_get_release_time(const SlStage *stage, guint row) {
  gint64 duration_ms = sl_tasks_get(&stage->tasks, SL_TASK_DURATION_MS, row);

  return sl_tasks_get(&stage->tasks, SL_TASK_LAUNCH_MS, row) + duration_ms - duration_ms / 10;
}

/* The rows of a PySpark union or join come back to the JVM, and then go to Python again. */
static int count_python_trips(const SlStage *stage) {
  return stage->query == SL_NONE && sl_stage_find_rdd(stage, (const char *[]){"union", NULL}) ? 2
                                                                                              : 1;
}

gint64 sl_costs_get_fixed(const SlFacts *facts, const SlStage *stage) {
  const gint64 *sum = stage->totals.sum;

  if (!sl_known(sum[SL_TASK_RUN_MS]) || sum[SL_TASK_DURATION_MS] <= 0)
    return 0;
  double run_ms = MIN(sum[SL_TASK_RUN_MS], sum[SL_TASK_DURATION_MS]);
  double launch_ms = sum[SL_TASK_DURATION_MS] - run_ms;
  double data_ms = MAX(sl_costs_get_bytes(stage) / BYTES_PER_MS,
                       sl_or_zero(sum[SL_TASK_READ_RECORDS]) / ROWS_PER_MS);
  double empty_ms = facts->stages[stage->index].empty_task_ms * stage->tasks.n;
  double idle_ms = MAX(run_ms - data_ms, MIN(empty_ms, run_ms));
  double setup_ms = get_jvm_setup(stage, launch_ms);

  if (idle_ms > setup_ms && facts->stages[stage->index].runs_python)
    setup_ms = get_setup(PYTHON_SETUP, launch_ms, stage->tasks.n) * count_python_trips(stage);
  return launch_ms + MIN(idle_ms, setup_ms);
}

gint64 sl_costs_get_work(const SlFacts *facts, const SlStage *stage) {
  const SlStageFacts *known = &facts->stages[stage->index];
  double total_ms = sl_stage_sum(stage, SL_TASK_DURATION_MS);
  double n_cold = MIN(stage->tasks.n, sl_steps_get_at(facts->allocated, stage->first_launch_ms));
  /* The allowance for warming up is the most that it can have cost; half of it is usual. */
  double warm_ms = known->cold ? MIN(n_cold * known->warm_up_ms, total_ms) / 2 : 0;

  return MAX(total_ms - MAX(warm_ms, sl_costs_get_fixed(facts, stage)), 0);
}

gint64 sl_costs_get_outside_jvm(const SlStage *stage) {
  if (stage->totals.sum[SL_TASK_CPU_NS] <= 0)
    return 0;
  return sl_or_zero(sl_stage_sum(stage, SL_TASK_RUN_MS) -
                    sl_stage_sum(stage, SL_TASK_CPU_NS) / SL_NS_PER_MS -
                    sl_stage_sum(stage, SL_TASK_GC_MS) - sl_costs_get_fetch_wait(stage));
}

gint64 sl_costs_get_fetch_wait(const SlStage *stage) {
  return sl_or_zero(stage->totals.sum[SL_TASK_FETCH_WAIT_MS]);
}

gint64 sl_costs_get_shuffle_write(const SlStage *stage) {
  return sl_or_zero(stage->totals.sum[SL_TASK_SHUFFLE_WRITE_NS]) / SL_NS_PER_MS;
}

gint64 sl_costs_get_rdd_shuffle_write(const SlFacts *facts, const SlStage *stage, double share) {
  double ms = facts->stages[stage->index].runs_python
                  ? sl_stage_sum(stage, SL_TASK_SHUFFLE_WRITE_BYTES) * PICKLED_WRITE_MS
                  : sl_stage_sum(stage, SL_TASK_SHUFFLE_WRITE_RECORDS) * RECORD_WRITE_MS;

  return MIN(share * ms, MOST_WRITING_SHARE * sl_costs_get_work(facts, stage));
}

gint64 sl_costs_get_rdd_shuffle_read(const SlFacts *facts, const SlStage *stage) {
  double ms = facts->stages[stage->index].runs_python
                  ? sl_stage_sum(stage, SL_TASK_SHUFFLE_READ_BYTES) * PICKLED_READ_MS
                  : sl_stage_sum(stage, SL_TASK_SHUFFLE_READ_RECORDS) * RECORD_READ_MS;

  return MIN(ms, MOST_READING_SHARE * sl_costs_get_work(facts, stage));
}
