#include "analysis/advice/sl-options.h"

#include "analysis/advice/sl-forecast.h"
#include "analysis/facts/sl-costs.h"
#include "analysis/facts/sl-spark-defaults.h"
#include "analysis/plan/sl-measure.h"

#include <inttypes.h>
#include <math.h>

/* Leaves room for the choices that do not come from findings. */
#define MOST_FINDING_CHOICES (SL_MOST_CHOICES - 12)

/* Fewer shuffle partitions would gain little more, and leave the data no room to grow. */
#define LEAST_PARTITIONS 4

/* Tasks that keep their recorded times are no guide to a cluster much larger than the run's. */
static const double LARGER[] = {1.5, 2, 3, 4};
static const double SMALLER[] = {0.875, 0.75, 0.625, 0.5, 0.375, 0.25, 0.125, 0.0625, 0.03125};

SlSettings sl_settings_find_deciding(const SlRun *run, const char *key) {
  const char *at_start = sl_run_get_setting(run, NULL, NULL, key);

  for (guint i = run->n_queries; i-- > 0;) {
    SlSettings settings = sl_settings_of_query(run, run->queries[i]);

    if (g_strcmp0(sl_run_get_setting(run, settings.query, settings.job, key), at_start) != 0)
      return settings;
  }
  return sl_settings_of_run(run);
}

static GPtrArray *new_options(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)sl_option_free);
}

/* Takes the option, which may have come out empty. */
static void add_option(GPtrArray *options, SlOption *option) {
  if (option->pairs->len > 0)
    g_ptr_array_add(options, option);
  else
    sl_option_free(option);
}

/* Takes the options. */
static void add_choice(GPtrArray *choices, GPtrArray *options) {
  if (options->len > 0)
    g_ptr_array_add(choices, options);
  else
    g_ptr_array_unref(options);
}

static void add_lone_choice(GPtrArray *choices, SlOption *option) {
  GPtrArray *options = new_options();

  add_option(options, option);
  add_choice(choices, options);
}

static void offer(SlOption *option, const SlRun *run, const char *key, const char *value) {
  SlSettings settings = sl_settings_find_deciding(run, key);

  if (g_strcmp0(sl_settings_find_usable_key(run, key), key) == 0 &&
      !sl_settings_is_in_force(&settings, key, value))
    sl_option_set(option, key, "%s", value);
}

static void offer_count(SlOption *option, const SlRun *run, const char *key, gint64 count) {
  g_autofree char *value = g_strdup_printf("%" PRId64, count);

  offer(option, run, key, value);
}

static gboolean is_against_failure(const SlFinding *finding) {
  switch (finding->type) {
  case SL_FINDING_FAILURE:
  case SL_FINDING_EXECUTOR_LOSS:
  case SL_FINDING_RETRY_WASTE:
  case SL_FINDING_MEMORY_SIZING:
  case SL_FINDING_MISSING_EXECUTORS:
  case SL_FINDING_STUCK_TASKS:
    return finding->severity > SL_SEVERITY_INFO;
  default:
    return FALSE;
  }
}

static gboolean frees_memory(const SlFinding *finding) {
  const SlPair *pair = finding->settings.items;

  return finding->type == SL_FINDING_MEMORY_SIZING && finding->settings.n == 1 &&
         sl_setting_read_amount(pair->key, pair->value) <
             sl_setting_read_amount(pair->key, finding->in_force->value);
}

/* An older run may ask for more memory than it had, and yet less than there is today. */
static gboolean is_outgrown(const SlRun *latest, const SlPair *pair) {
  SlSettings settings = sl_settings_of_run(latest);

  return strstr(pair->key, "memory") && sl_setting_read_amount(pair->key, pair->value) <
                                            (double)sl_settings_get_bytes(&settings, pair->key);
}

void sl_options_add_findings(GPtrArray *choices, const SlAnalysis *analysis,
                             const SlAnalysis *latest) {
  for (guint i = 0; i < analysis->n_findings && choices->len < MOST_FINDING_CHOICES; i++) {
    const SlFinding *finding = &analysis->findings[i];
    SlOptionKind kind = frees_memory(finding)         ? SL_OPTION_LESS_MEMORY
                        : is_against_failure(finding) ? SL_OPTION_NEEDED
                                                      : SL_OPTION_FINDING;

    /* The cluster's size is a choice of its own. */
    if ((kind == SL_OPTION_FINDING && !finding->by_settings) ||
        finding->type == SL_FINDING_TOO_FEW_CORES || finding->type == SL_FINDING_IDLE_CORES)
      continue;

    SlOption *option = sl_option_new(kind);

    option->finding = finding;
    for (guint nth = 0; nth < finding->settings.n; nth++) {
      const SlPair *pair = &finding->settings.items[nth];

      if (!sl_finding_setting_saves(finding, nth) ||
          (g_str_equal(pair->key, SL_KEY_PARTITIONS) && kind != SL_OPTION_NEEDED &&
           sl_setting_read_amount(pair->key, pair->value) < LEAST_PARTITIONS))
        continue;
      if (analysis == latest)
        sl_option_set(option, pair->key, "%s", pair->value);
      else if (kind == SL_OPTION_LESS_MEMORY || !is_outgrown(latest->run, pair))
        offer(option, latest->run, pair->key, pair->value);
    }
    add_lone_choice(choices, option);
  }
}

static void add_sizes(GPtrArray *choices, const SlRun *run, const char *key,
                      const char *const *values) {
  GPtrArray *options = new_options();

  for (; *values; values++) {
    SlOption *option = sl_option_new(SL_OPTION_TASK_COUNTS);

    offer(option, run, key, *values);
    add_option(options, option);
  }
  add_choice(choices, options);
}

/* Whole waves, or the most that a shuffle writes unsorted, and never fewer partitions than slots.
 * The count that leaves the data most room to grow comes first. */
static void add_partitions(GPtrArray *choices, const SlRun *run, gint64 largest, gint64 slots) {
  SlSettings settings = sl_settings_find_deciding(run, SL_KEY_INITIAL_PARTITIONS);
  gboolean initial = sl_settings_is_set(&settings, SL_KEY_INITIAL_PARTITIONS) &&
                     sl_settings_get_boolean(&settings, SL_KEY_ADAPTIVE);
  gint64 least = (largest / SL_HEALTHY_PARTITION_BYTES / slots + 1) * slots;
  gint64 unsorted = sl_clamp_figure(sl_settings_get_number(&settings, SL_KEY_BYPASS_THRESHOLD));
  const gint64 counts[] = {MAX(unsorted, 4 * least), 4 * least, 2 * least, least};
  GPtrArray *options = new_options();

  for (guint i = counts[0] == counts[1]; i < G_N_ELEMENTS(counts); i++) {
    SlOption *option = sl_option_new(SL_OPTION_TASK_COUNTS);

    offer_count(option, run, initial ? SL_KEY_INITIAL_PARTITIONS : SL_KEY_PARTITIONS,
                CLAMP(counts[i], LEAST_PARTITIONS, G_MAXINT32));
    add_option(options, option);
  }
  add_choice(choices, options);
}

void sl_options_add_task_counts(GPtrArray *choices, const SlAnalysis *const *analyses, guint n_runs,
                                const SlAnalysis *latest, gint64 slots) {
  const SlRun *run = latest->run;
  gint64 largest = 0;

  if (run->n_queries == 0)
    return;
  for (guint r = 0; r < n_runs; r++)
    for (guint i = 0; i < analyses[r]->run->n_stages; i++)
      largest = MAX(largest, sl_stage_sum(analyses[r]->run->stages[i], SL_TASK_SHUFFLE_READ_BYTES));
  if (sl_settings_is_available(run, SL_KEY_COALESCING)) {
    SlOption *adaptive = sl_option_new(SL_OPTION_TASK_COUNTS);

    offer(adaptive, run, SL_KEY_ADAPTIVE, "true");
    offer(adaptive, run, SL_KEY_COALESCING, "true");
    add_lone_choice(choices, adaptive);
  }
  add_partitions(choices, run, largest, MAX(slots, 1));
  add_sizes(choices, run, SL_KEY_PARALLELISM_FIRST, (const char *[]){"true", NULL});
  add_sizes(choices, run, SL_KEY_ADVISORY_BYTES, (const char *[]){"64m", "16m", NULL});
  add_sizes(choices, run, SL_KEY_SPLIT_BYTES,
            (const char *[]){"128m", "64m", "256m", "32m", "512m", "16m", NULL});
}

/* Where Spark's settings already allow more than it got, only more machines give more. */
static gboolean needs_machines(const SlFacts *facts, gint64 n_executors) {
  const SlCluster *cluster = &facts->cluster;

  if (sl_vendor_sizes_executors(facts->platform.vendor))
    return TRUE;
  return n_executors > cluster->n_executors &&
         (sl_known(cluster->n_allowed)
              ? cluster->n_allowed > cluster->n_executors
              : cluster->dynamic || facts->platform.manager == SL_MANAGER_STANDALONE);
}

static void offer_executors(SlOption *option, const SlFacts *facts, gint64 n, gint64 cores) {
  const SlRun *run = facts->run;
  SlSettings settings = sl_settings_of_run(run);

  if (facts->cluster.dynamic) {
    offer_count(option, run, SL_KEY_MOST_EXECUTORS, n);
    for (const char *const *key = sl_executor_floor_keys; *key; key++)
      if (sl_settings_get_number(&settings, *key) > (double)n)
        sl_option_set(option, *key, "%" PRId64, n);
  } else if (sl_settings_find_usable_key(run, "spark.executor.instances")) {
    offer_count(option, run, "spark.executor.instances", n);
  } else {
    offer_count(option, run, "spark.cores.max", n * cores);
  }
}

static SlOption *new_size(const SlFacts *facts, gint64 n_executors, gint64 cores) {
  SlOption *option = sl_option_new(SL_OPTION_SIZE);

  option->total_cores = n_executors * cores;
  option->of_machines = needs_machines(facts, n_executors);
  if (option->of_machines)
    sl_option_set(option, "executors", "%" PRId64, n_executors);
  else if (cores == facts->cluster.cores)
    offer_executors(option, facts, n_executors, cores);
  else
    offer_count(option, facts->run, "spark.executor.cores", cores);
  return option;
}

static gint64 get_task_cpus(const SlAnalysis *analysis) {
  return MAX(sl_analysis_get_replay(analysis)->peak_cores / MAX(analysis->slots, 1), 1);
}

GPtrArray *sl_options_list_sizes(const SlAnalysis *latest, gboolean larger) {
  const SlFacts *facts = latest->facts;
  const SlCluster *cluster = &facts->cluster;
  guint n_scales = larger ? G_N_ELEMENTS(LARGER) : G_N_ELEMENTS(SMALLER);
  GPtrArray *sizes = new_options();
  gint64 last = cluster->n_executors;

  /* The log does not say how many cores the machine has, and it is paid for whole. */
  if (facts->platform.manager == SL_MANAGER_LOCAL || last < 1)
    return sizes;
  for (guint i = 0; i < n_scales; i++) {
    gint64 n = (gint64)ceil((double)cluster->n_executors * (larger ? LARGER : SMALLER)[i]);

    if (n != last)
      add_option(sizes, new_size(facts, n, cluster->cores));
    last = n;
  }
  /* A lone executor can still be narrower, where the count does not follow from its cores. */
  for (gint64 cores = cluster->cores / 2;
       !larger && cluster->n_executors == 1 && cluster->n_allowed == 1 &&
       facts->platform.manager != SL_MANAGER_STANDALONE && !needs_machines(facts, 1) &&
       cores >= get_task_cpus(latest);
       cores /= 2)
    add_option(sizes, new_size(facts, 1, cores));
  return sizes;
}

/* Where the container cannot grow, fewer tasks have to share it. */
static void add_shape(GPtrArray *choices, const SlAnalysis *latest) {
  const SlFacts *facts = latest->facts;
  const SlCluster *cluster = &facts->cluster;

  if (!sl_known(cluster->container_limit) || cluster->cores % (2 * get_task_cpus(latest)) != 0 ||
      2 * cluster->heap <= sl_cluster_get_largest_heap(cluster) ||
      needs_machines(facts, 2 * cluster->n_executors))
    return;

  SlOption *option = sl_option_new(SL_OPTION_SHAPE);

  offer_count(option, facts->run, "spark.executor.cores", cluster->cores / 2);
  offer_executors(option, facts, 2 * cluster->n_executors, cluster->cores / 2);
  add_lone_choice(choices, option);
}

/* The log does not say how much memory the machines have to spare, so it goes no higher. */
static void add_default_heap(GPtrArray *choices, const SlFacts *facts) {
  const char *key = facts->cluster.heap_key, *heap = sl_spark_default_find(key, 0)->value;

  if ((double)facts->cluster.heap >= sl_setting_read_amount(key, heap))
    return;

  SlOption *option = sl_option_new(SL_OPTION_DEFAULT_HEAP);

  offer(option, facts->run, key, heap);
  add_lone_choice(choices, option);
}

/* An executor that holds a cache, or shuffle files that no service serves, is never given back. */
static void add_dynamic_allocation(GPtrArray *choices, const SlFacts *facts, double scale) {
  SlSettings settings = sl_settings_of_run(facts->run);

  if (facts->cluster.dynamic || !sl_settings_find_usable_key(facts->run, SL_KEY_DYNAMIC) ||
      !sl_settings_get_boolean(&settings, "spark.shuffle.service.enabled") ||
      facts->cluster.n_asked > facts->cluster.n_executors)
    return;
  for (guint i = 0; i < facts->data_sets->len; i++)
    if (sl_facts_get_data_set(facts, (int)i)->format == SL_FORMAT_CACHE)
      return;

  SlOption *option = sl_option_new(SL_OPTION_DYNAMIC);

  offer(option, facts->run, SL_KEY_DYNAMIC, "true");
  offer_count(option, facts->run, SL_KEY_MOST_EXECUTORS,
              MAX(llround((double)facts->cluster.n_executors * scale), 1));
  add_lone_choice(choices, option);
}

void sl_options_add_executors(GPtrArray *choices, const SlAnalysis *latest, SlGoal goal,
                              double scale) {
  add_shape(choices, latest);
  add_default_heap(choices, latest->facts);
  if (goal == SL_GOAL_COST)
    add_dynamic_allocation(choices, latest->facts, scale);
}
