#include "analysis/advice/sl-task-counts.h"

#include "analysis/facts/sl-costs.h"
#include "analysis/findings/sl-remedies.h"
#include "analysis/plan/sl-shuffle.h"
#include "base/sl-pool.h"

#include <math.h>

/* Keeps nonsense in a log finite. */
#define MOST_TASKS 1e7

/* Opening its readers and writers, beyond a task's launch. */
#define SET_UP_MS 20

/* The replay deals out a stage's work evenly, which files and hashed keys never quite do. */
#define UNEVENNESS 1.05

/* Up to the bypass threshold a task writes a file for each partition. Above it, the task sorts its
 * rows by partition instead. */
#define BYPASS_FILE_MS 0.05
#define SORTED_ROW_MS 130e-6

typedef enum {
  ADAPTIVE,
  COALESCING,
  PARALLELISM_FIRST,
  PARTITIONS,
  INITIAL_PARTITIONS,
  ADVISORY_BYTES,
  LEAST_PARTITION,
  SPLIT_BYTES,
  OPEN_BYTES,
  PARALLELISM,
  BYPASS_THRESHOLD,
  N_RULES,
} Rule;

static const char *const KEYS[N_RULES] = {
    SL_KEY_ADAPTIVE,
    SL_KEY_COALESCING,
    SL_KEY_PARALLELISM_FIRST,
    SL_KEY_PARTITIONS,
    SL_KEY_INITIAL_PARTITIONS,
    SL_KEY_ADVISORY_BYTES,
    SL_KEY_LEAST_PARTITION,
    SL_KEY_SPLIT_BYTES,
    "spark.sql.files.openCostInBytes",
    "spark.default.parallelism",
    SL_KEY_BYPASS_THRESHOLD,
};

/* Each is negative where it has no value. */
typedef struct {
  double of[N_RULES];
} Rules;

/* All that the rules need, as a search goes through the stages many times. */
typedef struct {
  gboolean follows; /* the settings or the cores decide its count */
  SlSplitOrigin origin;
  gboolean fills_cache, splits;
  gboolean writes_by_rules; /* they decide the partitions of the shuffle that it writes */
  Rules rules;              /* as it ran */
  double cores, shuffled_bytes;
  double n_by_rules;     /* what its own rules give */
  const SlDataUse *read; /* of a file scan */
} Stage;

struct _SlTaskCounts {
  const SlAnalysis *analysis;
  Stage *stages;
  gint64 *logged;
};

typedef struct {
  const SlTaskCounts *counts;
  Rules advised;
  double scale;
  gint64 *predicted;
} Prediction;

gboolean sl_task_counts_follow(const char *key) {
  for (Rule rule = 0; rule < N_RULES; rule++)
    if (g_str_equal(key, KEYS[rule]))
      return TRUE;
  return FALSE;
}

static double get_parallelism(const Rules *rules, double cores) {
  return rules->of[PARALLELISM] >= 1 ? rules->of[PARALLELISM] : MAX(cores, 1);
}

static gboolean coalesces(const Rules *rules) {
  return rules->of[ADAPTIVE] > 0 && rules->of[COALESCING] > 0;
}

static double count_partitions(const Rules *rules) {
  gboolean initial = coalesces(rules) && rules->of[INITIAL_PARTITIONS] >= 1;

  return MAX(rules->of[initial ? INITIAL_PARTITIONS : PARTITIONS], 1);
}

/* Neighbouring partitions are merged for as long as they stay under the target. */
static double count_coalesced(const Rules *rules, double bytes, double cores) {
  double n = count_partitions(rules), target = MAX(rules->of[ADVISORY_BYTES], 1);

  if (!coalesces(rules))
    return n;
  /* Before the setting came, Spark always aimed for a partition a core. */
  if (rules->of[PARALLELISM_FIRST] != 0)
    target = MIN(target, bytes / get_parallelism(rules, cores));
  target = MAX(MAX(target, rules->of[LEAST_PARTITION]), 1);
  return CLAMP(ceil(bytes / target - 0.01), 1, n);
}

/* Files are cut at the split size, and what is left of each is packed with others. */
static double count_splits(const Rules *rules, const SlDataUse *read, gboolean splits,
                           double cores) {
  double n_files = (double)read->n_files, size = (double)read->bytes / n_files;
  double open = MAX(rules->of[OPEN_BYTES], 0);
  double per_core = n_files * (size + open) / get_parallelism(rules, cores);
  double split = MAX(MIN(rules->of[SPLIT_BYTES], MAX(open, per_core)), 1);
  double n_whole = splits ? floor(size / split) : 0, rest = size - n_whole * split;
  double n_packed = floor(MAX(split - rest, 0) / MAX(rest + open, 1)) + 1;

  return n_files * n_whole + (rest > 0 || n_whole == 0 ? ceil(n_files / n_packed) : 0);
}

static double count_by_rules(const Stage *stage, const Rules *rules, double cores) {
  if (stage->origin == SL_SPLIT_FILES)
    return count_splits(rules, stage->read, stage->splits, cores);
  if (stage->origin == SL_SPLIT_SLICES)
    return get_parallelism(rules, cores);
  /* The shuffle that fills a cache keeps its partitions. */
  if (stage->fills_cache && stage->origin == SL_SPLIT_SHUFFLE_SETTING)
    return count_partitions(rules);
  return count_coalesced(rules, stage->shuffled_bytes, cores);
}

static gboolean follows_rules(const Stage *own, const SlStage *stage) {
  switch (own->origin) {
  case SL_SPLIT_FILES:
    return own->read && own->read->bytes > 0 && own->read->n_files > 0;
  case SL_SPLIT_SHUFFLE_SETTING:
    /* A shuffle that is read from a cache, or in part, says nothing of its size. */
    return stage->n_declared_tasks == (gint64)count_partitions(&own->rules);
  case SL_SPLIT_ADAPTIVE:
    return TRUE;
  case SL_SPLIT_SLICES:
    return stage->n_declared_tasks == (gint64)get_parallelism(&own->rules, own->cores);
  default:
    return FALSE;
  }
}

static void find_reads(SlTaskCounts *self) {
  const SlFacts *facts = self->analysis->facts;

  for (guint i = 0; i < facts->data_sets->len; i++) {
    const GArray *reads = sl_facts_get_data_set(facts, (int)i)->reads;

    for (guint r = 0; r < reads->len; r++) {
      const SlDataUse *read = sl_data_use_at(reads, r);

      if (read->stage != SL_NONE && facts->stages[read->stage].source == (int)i)
        self->stages[read->stage].read = read;
    }
  }
}

static gboolean writes_by_rules(const SlFacts *facts, const SlStage *stage, const Rules *rules) {
  int last = facts->operators.stages[stage->index].first;

  if (last == SL_NONE || facts->platform.engine != SL_ENGINE_SPARK ||
      facts->operators.queries[stage->query].kinds[last] != SL_OPERATOR_SHUFFLE)
    return FALSE;

  SlShuffle shuffle = sl_shuffle_read(&facts->run->queries[stage->query]->final_plan->nodes[last]);

  return !shuffle.fixed && shuffle.partitioning != SL_PARTITIONING_SINGLE &&
         shuffle.n_partitions == (gint64)count_partitions(rules);
}

static void read_stage(guint i, gpointer data) {
  SlTaskCounts *self = data;
  const SlFacts *facts = self->analysis->facts;
  const SlStage *stage = facts->run->stages[i];
  const SlStageFacts *known = &facts->stages[i];
  SlSettings settings = sl_settings_of_stage(facts->run, stage);
  Stage *own = &self->stages[i];

  self->logged[i] = stage->n_declared_tasks;
  if (stage->attempt > 0 || stage->totals.n_succeeded == 0 || !sl_stage_role_is_work(known->role) ||
      (settings.job && settings.job->stream_id))
    return;
  for (Rule rule = 0; rule < N_RULES; rule++)
    own->rules.of[rule] =
        sl_setting_read_amount(KEYS[rule], sl_settings_get(&settings, KEYS[rule]));
  own->writes_by_rules = writes_by_rules(facts, stage, &own->rules);
  own->origin = known->origin;
  own->cores = (double)sl_steps_get_at(facts->allocated, stage->first_launch_ms);
  own->follows = follows_rules(own, stage);
  if (!own->follows)
    return;
  own->fills_cache = known->cache != NULL;
  own->splits = own->read && sl_facts_get_source(facts, stage)->splitting < SL_SPLITS_NOT;
  own->shuffled_bytes = (double)sl_stage_sum(stage, SL_TASK_SHUFFLE_READ_BYTES);
  own->n_by_rules = count_by_rules(own, &own->rules, own->cores);
}

SlTaskCounts *sl_task_counts_new(const SlAnalysis *analysis) {
  guint n = analysis->run->n_stages;
  SlTaskCounts *self = g_new(SlTaskCounts, 1);

  *self = (SlTaskCounts){analysis, g_new0(Stage, n), g_new(gint64, n)};
  find_reads(self);
  sl_pool_for_batched(n, read_stage, self);
  return self;
}

void sl_task_counts_free(SlTaskCounts *self) {
  g_free(self->stages);
  g_free(self->logged);
  g_free(self);
}

const gint64 *sl_task_counts_get_logged(const SlTaskCounts *self) {
  return self->logged;
}

/* The rules know only mean sizes, so the logged count is moved by as much as theirs moves. */
static gint64 count_tasks(const SlTaskCounts *self, guint i, const Rules *rules, double scale) {
  const SlFacts *facts = self->analysis->facts;
  const Stage *own = &self->stages[i];
  SlSplitOrigin origin = own->origin;
  double n_now = (double)self->logged[i], before = own->n_by_rules;
  double after = count_by_rules(own, rules, own->cores * scale);

  if (origin == SL_SPLIT_SHUFFLE_SETTING && before < n_now / 2)
    /* Adaptive execution could have merged them and did not, so it never will. */
    after = count_partitions(rules);
  else if (after == before)
    after = n_now;
  else if (origin == SL_SPLIT_FILES || (origin == SL_SPLIT_ADAPTIVE && coalesces(rules)))
    after = MAX(after + (n_now - before) * MIN(after / before, 1), 1);

  gint64 n_tasks = llround(CLAMP(after, 1, MOST_TASKS));

  if (origin != SL_SPLIT_FILES || n_tasks <= self->logged[i])
    return n_tasks;

  gint64 reachable = sl_remedy_count_reachable_tasks(facts, facts->run->stages[i], n_tasks);

  return MAX(reachable, self->logged[i]);
}

/* FALSE if the configuration leaves every rule alone. */
static gboolean read_advised(Rules *advised, const SlConfiguration *configuration) {
  gboolean any = FALSE;

  for (Rule rule = 0; rule < N_RULES; rule++) {
    advised->of[rule] = sl_configuration_get_amount(configuration, KEYS[rule], -1);
    any |= advised->of[rule] >= 0;
  }
  return any;
}

static Rules overlay(Rules rules, const Rules *advised) {
  for (Rule rule = 0; rule < N_RULES; rule++)
    if (advised->of[rule] >= 0)
      rules.of[rule] = advised->of[rule];
  return rules;
}

static void predict_stage(guint i, gpointer data) {
  const Prediction *prediction = data;
  const Stage *own = &prediction->counts->stages[i];

  if (!own->follows)
    return;

  Rules rules = overlay(own->rules, &prediction->advised);

  prediction->predicted[i] = count_tasks(prediction->counts, i, &rules, prediction->scale);
}

gint64 *sl_task_counts_predict(const SlTaskCounts *self, const SlConfiguration *configuration,
                               double scale) {
  guint n = self->analysis->run->n_stages;
  Prediction prediction = {self, .scale = scale,
                           .predicted = g_memdup2(self->logged, n * sizeof(gint64))};

  if (read_advised(&prediction.advised, configuration) || scale != 1)
    sl_pool_for_batched(n, predict_stage, &prediction);
  return prediction.predicted;
}

void sl_task_counts_edit(const SlTaskCounts *self, SlChange *change, const SlStage *stage,
                         gint64 n_tasks, double scale, double spill_ms) {
  const SlFacts *facts = self->analysis->facts;
  double n = (double)n_tasks, n_now = MAX((double)stage->n_declared_tasks, 1);
  double cores = MAX(self->stages[stage->index].cores, 1);
  double total_ms = MAX((double)sl_stage_sum(stage, SL_TASK_DURATION_MS), 1);
  double warm_ms = (double)facts->stages[stage->index].warm_up_ms;
  /* The first task on each slot warms up, however many follow it. */
  double added_ms = MAX(MIN(n, cores * scale) - MIN(n_now, cores), 0) * warm_ms + spill_ms;

  if (n > n_now)
    added_ms += (n - n_now) * (facts->task_overhead_ms + SET_UP_MS);
  else
    added_ms -= MAX((double)sl_costs_get_fixed(facts, stage) - MIN(n, cores) * warm_ms / 2, 0) *
                (1 - n / n_now);

  double longest_ms = (double)self->analysis->stages[stage->index].max_task_ms - warm_ms;
  double share = MAX(1 + added_ms / total_ms, 0);

  /* The hot task then still ends the stage, so the tasks keep their shape. */
  if (sl_stage_task_is_hot(stage, stage->totals.max[SL_TASK_SHUFFLE_READ_RECORDS]) &&
      longest_ms > share * total_ms / MIN(n, cores * scale)) {
    g_autofree gint64 *durations_ms = sl_tasks_dup(&stage->tasks, SL_TASK_DURATION_MS);

    for (guint row = 0; row < stage->tasks.n; row++)
      durations_ms[row] = MAX(durations_ms[row] + llround(added_ms / stage->tasks.n), 0);
    sl_change_set_tasks(change, stage->index, durations_ms);
    return;
  }
  sl_change_scale_stage(change, stage->index, n > 1 ? share * UNEVENNESS : share);
  sl_change_repartition(change, stage->index, n_tasks);
}

static gboolean bypasses_sort(const Rules *rules) {
  return count_partitions(rules) <= rules->of[BYPASS_THRESHOLD];
}

/* The log has no timer for the sort, so it is held to a third of the stage. */
static double time_writing(const SlStage *stage, const Rules *rules, gint64 n_tasks) {
  double n_rows = (double)sl_stage_sum(stage, SL_TASK_SHUFFLE_WRITE_RECORDS);

  return bypasses_sort(rules)
             ? BYPASS_FILE_MS * count_partitions(rules) * (double)n_tasks
             : MIN(SORTED_ROW_MS * n_rows, (double)sl_stage_sum(stage, SL_TASK_RUN_MS) / 3);
}

gint64 *sl_task_counts_predict_writing(const SlTaskCounts *self,
                                       const SlConfiguration *configuration, const gint64 *counts) {
  const SlRun *run = self->analysis->run;
  gint64 *saved_ms = g_new0(gint64, run->n_stages + 1);
  Rules advised;

  if (!read_advised(&advised, configuration))
    return saved_ms;
  for (guint i = 0; i < run->n_stages; i++) {
    const Stage *own = &self->stages[i];
    Rules rules = overlay(own->rules, &advised);

    if (own->writes_by_rules && bypasses_sort(&rules) != bypasses_sort(&own->rules))
      saved_ms[i] = llround(time_writing(run->stages[i], &own->rules, self->logged[i]) -
                            time_writing(run->stages[i], &rules, counts[i]));
  }
  return saved_ms;
}
