#include "analysis/advice/sl-advice.h"
#include "analysis/advice/sl-bill.h"
#include "analysis/advice/sl-forecast.h"
#include "report/report-support.h"

#define MISSED "planted/missed_broadcast.zstd"
#define THRESHOLD "spark.sql.autoBroadcastJoinThreshold"
#define MASTER "\"spark.master\":\"local-cluster[2,1,1024]\""

static SlAdvice *advise(const SlAnalysis *analysis, SlGoal goal) {
  return sl_advice_new(&analysis, 1, goal);
}

static const SlAdvisedChange *find(const GArray *changes, const char *key) {
  for (guint i = 0; i < changes->len; i++)
    if (g_str_equal(g_array_index(changes, SlAdvisedChange, i).key, key))
      return &g_array_index(changes, SlAdvisedChange, i);
  return NULL;
}

static gint64 get_duration(const SlAnalysis *analysis) {
  return sl_run_get_duration_ms(analysis->run);
}

/* Each rerun had exactly the advised settings. */
static void assert_predicts(const SlAdvice *advice, gint64 rerun_ms) {
  double ratio = (double)advice->predicted.duration_ms / (double)rerun_ms;

  g_assert_cmpfloat(MAX(ratio, 1 / ratio), <=, 1.25);
}

static void test_reruns(void) {
  static const struct {
    const char *log, *rerun, *conf;
  } cases[] = {
      {"advised/broadcasts_off.zstd", "advised/broadcasts_off-rerun.zstd",
       "--conf " THRESHOLD "=10m\n"},
      {"advised/codegen_off.zstd", "advised/codegen_off-rerun.zstd",
       "--conf spark.sql.codegen.wholeStage=true\n"
       "--conf spark.sql.parquet.enableVectorizedReader=true\n"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(SlAnalysis) before = test_analyse_fixture(cases[i].log);
    g_autoptr(SlAnalysis) after = test_analyse_fixture(cases[i].rerun);
    g_autoptr(SlAdvice) advice = advise(before, SL_GOAL_BALANCED);
    g_autoptr(SlAdvice) again = advise(after, SL_GOAL_BALANCED);
    g_autofree char *conf = sl_advice_dup_paste(advice, SL_PASTE_CONF);

    g_assert_cmpstr(conf, ==, cases[i].conf);
    assert_predicts(advice, get_duration(after));
    g_assert_cmpint(advice->predicted.high_ms, <, get_duration(before));
    g_assert_cmpuint(again->settings->len, ==, 0);
  }
}

/* Logs of the advice benchmark, with the median of three reruns under the advice. */
static void test_measured_reruns(void) {
  static const struct {
    const char *log, *key;
    gint64 rerun_ms;
  } cases[] = {
      {"advised/tiny_splits.zstd", "spark.sql.files.maxPartitionBytes", 32014},
      {"advised/codegen_off_many_groups.zstd", "spark.sql.codegen.wholeStage", 54600},
      {"advised/codegen_off_many_groups.zstd", "spark.sql.adaptive.advisoryPartitionSizeInBytes",
       54600},
      {"advised/broadcast_chain.zstd", THRESHOLD, 41800},
      {"advised/sorted_shuffle_writes.zstd", "spark.sql.shuffle.partitions", 79000},
      {"advised/aggregate_spills.zstd", "spark.executor.memory", 51600},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(SlAnalysis) analysis = test_analyse_fixture(cases[i].log);
    g_autoptr(SlAdvice) advice = advise(analysis, SL_GOAL_BALANCED);

    g_assert_nonnull(find(advice->settings, cases[i].key));
    assert_predicts(advice, cases[i].rerun_ms);
  }
}

/* Of a join's 1000 tiny tasks only the hot key's spills, and merging the rest leaves it alone. */
static void test_hot_key_spills(void) {
  g_autoptr(SlAnalysis) analysis = test_analyse_fixture("advised/hot_key_spills.zstd");
  g_autoptr(SlAdvice) advice = advise(analysis, SL_GOAL_BALANCED);

  g_assert_nonnull(find(advice->settings, "spark.sql.adaptive.enabled"));
}

/* Its UDF is worth 14 s, which no setting gives. */
static void test_settings_alone(void) {
  g_autoptr(SlAnalysis) analysis = test_analyse_fixture("advised/python_features.zstd");
  g_autoptr(SlAdvice) advice = advise(analysis, SL_GOAL_BALANCED);

  g_assert_cmpuint(advice->settings->len, ==, 0);
  g_assert_cmpint(advice->predicted.duration_ms, ==, get_duration(analysis));
  g_assert_cmpint(advice->predicted.core_ms, ==, analysis->allocated_core_ms);
  g_assert_cmpint(g_array_index(advice->code_changes, SlCodeChange, 0).finding->type, ==,
                  SL_FINDING_PYTHON_UDF);
}

static void test_goals(void) {
  g_autoptr(SlAnalysis) analysis = test_analyse_fixture("advised/codegen_off.zstd");
  g_autoptr(SlAdvice) balanced = advise(analysis, SL_GOAL_BALANCED);
  g_autoptr(SlAdvice) time = advise(analysis, SL_GOAL_TIME);
  g_autoptr(SlAdvice) cost = advise(analysis, SL_GOAL_COST);
  g_autofree char *conf = sl_advice_dup_paste(time, SL_PASTE_CONF);

  g_assert_cmpint(time->predicted.duration_ms, <, balanced->predicted.duration_ms);
  g_assert_cmpint(cost->predicted.core_ms, <, balanced->predicted.core_ms);
  g_assert_cmpstr(find(cost->settings, "spark.cores.max")->to, ==, "1");
  /* It already had all of its standalone cluster. */
  g_assert_cmpint(find(time->settings, "executors")->where, ==, SL_WHERE_CLUSTER);
  assert_lacks(conf, "executors");
}

static void test_sizes_follow_the_manager(void) {
  g_autoptr(SlAnalysis) analysis =
      test_analyse_edited("advised/codegen_off.zstd", "\"local-cluster[2,1,2048]\"",
                          "\"yarn\",\"spark.executor.instances\":\"2\"", NULL);
  g_autoptr(SlAdvice) advice = advise(analysis, SL_GOAL_TIME);
  const SlAdvisedChange *count = find(advice->settings, "spark.executor.instances");

  assert_has(advice->cluster, "YARN, 2 executors with 1 core and 1 GiB of heap each");
  g_assert_cmpstr(count->from, ==, "2");
  g_assert_cmpint(g_ascii_strtoll(count->to, NULL, 10), >, 2);
  g_assert_cmpint(count->where, ==, SL_WHERE_SUBMIT);
}

/* The driver works alone for 1,000 s more before it ends. */
static void test_dynamic_allocation(void) {
  const char *log = "planted/driver_gap.zstd", *key = "spark.dynamicAllocation.enabled";
  const char *end = "End\",\"Timestamp\":1798874", *later = "End\",\"Timestamp\":1798875";
  g_autoptr(SlAnalysis) bare = test_analyse_edited(log, end, later, NULL);
  g_autoptr(SlAnalysis) served = test_analyse_edited(
      log, end, later, MASTER, MASTER ",\"spark.shuffle.service.enabled\":\"true\"", NULL);
  g_autoptr(SlAdvice) without = advise(bare, SL_GOAL_COST);
  g_autoptr(SlAdvice) with = advise(served, SL_GOAL_COST);

  g_assert_null(find(without->settings, key));
  g_assert_nonnull(find(with->settings, key));
  g_assert_cmpstr(find(with->settings, "spark.dynamicAllocation.maxExecutors")->to, ==, "1");
}

/* It thrashes in a container that YARN will not enlarge. */
static void test_shape(void) {
  g_autoptr(SlAnalysis) analysis = test_analyse_edited(
      "analysis/crowded_heap.zstd", "\"local[2]\"", "\"yarn\",\"spark.executor.instances\":\"1\"",
      "allocation-mb\":\"8192", "allocation-mb\":\"1408", NULL);
  g_autoptr(SlAdvice) advice = advise(analysis, SL_GOAL_BALANCED);
  g_autofree char *conf = sl_advice_dup_paste(advice, SL_PASTE_CONF);

  g_assert_cmpstr(conf, ==, "--conf spark.executor.cores=1\n--conf spark.executor.instances=2\n");
}

static void test_less_memory(void) {
  g_autoptr(SlAnalysis) roomy = test_analyse_fixture("analysis/roomy_heap.zstd");
  g_autoptr(SlAnalysis) fitting = test_analyse_fixture("analysis/roomy_heap-fixed.zstd");
  g_autoptr(SlAdvice) cost = advise(roomy, SL_GOAL_COST);
  g_autoptr(SlAdvice) balanced = advise(roomy, SL_GOAL_BALANCED);
  g_autoptr(SlAdvice) both = sl_advice_new((const SlAnalysis *[]){roomy, fitting}, 2, SL_GOAL_COST);

  g_assert_nonnull(find(cost->settings, "spark.executor.memory"));
  g_assert_null(find(balanced->settings, "spark.executor.memory"));
  g_assert_null(find(both->settings, "spark.executor.memory"));
}

static void test_set_in_session(void) {
  g_autoptr(SlAnalysis) analysis = test_analyse_edited(
      MISSED, "\"" THRESHOLD "\":\"-1\",\"spark.eventLog.enabled\"", "\"spark.eventLog.enabled\"",
      "\"modifiedConfigs\":{", "\"modifiedConfigs\":{\"" THRESHOLD "\":\"-1\",", NULL);
  g_autoptr(SlAdvice) advice = advise(analysis, SL_GOAL_BALANCED);
  g_autofree char *python = sl_advice_dup_paste(advice, SL_PASTE_PYSPARK);

  g_assert_cmpint(find(advice->settings, THRESHOLD)->where, ==, SL_WHERE_SESSION);
  g_assert_cmpstr(find(advice->settings, THRESHOLD)->from, ==, "-1");
  assert_has(python, "spark.conf.set(\"" THRESHOLD "\", \"10m\")\n");
  assert_lacks(python, "builder");
}

/* What suits one run is refused where another could not hold the table. */
static void test_several_runs(void) {
  g_autoptr(SlAnalysis) roomy = test_analyse_fixture(MISSED);
  g_autoptr(SlAnalysis) tight = test_analyse_edited(MISSED, "455501414", "100000", NULL);
  g_autoptr(SlAdvice) alone = advise(roomy, SL_GOAL_BALANCED);
  g_autoptr(SlAdvice) both =
      sl_advice_new((const SlAnalysis *[]){tight, roomy}, 2, SL_GOAL_BALANCED);

  g_assert_nonnull(find(alone->settings, THRESHOLD));
  g_assert_null(find(both->settings, THRESHOLD));
  assert_has(find(both->left_out, THRESHOLD)->why, "too much for the memory");
}

static void test_largest_memory_holds(void) {
  SlOption *large = sl_option_new(SL_OPTION_NEEDED), *small = sl_option_new(SL_OPTION_NEEDED);

  sl_option_set(large, "spark.executor.memory", "2g");
  sl_option_set(small, "spark.executor.memory", "1536m");
  g_assert_cmpstr(sl_configuration_get(&(SlConfiguration){{large, small}}, "spark.executor.memory"),
                  ==, "2g");
  sl_option_free(large);
  sl_option_free(small);
}

static char *find_harm(const char *log, SlOptionKind kind, const char *key, const char *value) {
  g_autoptr(SlAnalysis) analysis = test_analyse_fixture(log);
  SlOption *option = sl_option_new(kind);
  SlForecast forecast;

  option->total_cores = 1;
  sl_option_set(option, key, "%s", value);
  sl_forecast_init(&forecast, analysis);

  char *harm = sl_forecast_find_harm(&forecast, &(SlConfiguration){{option}});

  sl_forecast_clear(&forecast);
  sl_option_free(option);
  return harm ? harm : g_strdup("none");
}

static void test_harm(void) {
  static const struct {
    const char *log, *key, *value, *harm;
    SlOptionKind kind;
  } cases[] = {
      {"runs/spilling_sort.zstd", SL_KEY_PARTITIONS, "1", "already spill", SL_OPTION_FINDING},
      {MISSED, SL_KEY_PARTITIONS, "1", "too much for its memory", SL_OPTION_FINDING},
      {MISSED, SL_KEY_PARTITIONS, "64", "none", SL_OPTION_FINDING},
      {"runs/cache_overflow.zstd", "spark.cores.max", "1", "cached data", SL_OPTION_SIZE},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *harm = find_harm(cases[i].log, cases[i].kind, cases[i].key, cases[i].value);

    assert_has(harm, cases[i].harm);
  }
}

static void test_failed_run(void) {
  g_autoptr(SlAnalysis) analysis = test_analyse_fixture("failures/KryoBuffer.zstd");
  g_autoptr(SlAdvice) advice = advise(analysis, SL_GOAL_COST);

  g_assert_cmpint(advice->predicted.duration_ms, ==, SL_UNKNOWN);
  g_assert_cmpuint(advice->settings->len, ==, 1);
  g_assert_nonnull(find(advice->settings, "spark.kryoserializer.buffer.max"));
}

static void check_limits(const SlAnalysis *analysis, SlGoal goal) {
  g_autoptr(SlAdvice) advice = advise(analysis, goal);
  const SlOutlook *then = &advice->predicted;

  for (guint i = 0; i < advice->settings->len; i++) {
    const SlAdvisedChange *change = &g_array_index(advice->settings, SlAdvisedChange, i);

    g_assert_true(find(advice->settings, change->key) == change);
    g_assert_cmpstr(change->from, !=, change->to);
  }
  if (!sl_known(then->duration_ms))
    return;
  g_assert_cmpint(then->low_ms, <=, then->duration_ms);
  g_assert_cmpint(then->high_ms, >=, then->duration_ms);
  g_assert_cmpfloat(then->duration_ms, <=,
                    (goal == SL_GOAL_COST ? 1.5 : 1.03) * (double)get_duration(analysis) + 1);
  if (goal == SL_GOAL_COST)
    g_assert_cmpint(then->core_ms, <=, analysis->allocated_core_ms);
}

static void test_limits_hold(gconstpointer folder) {
  g_autoptr(GDir) dir = g_dir_open(test_fixture(folder), 0, NULL);

  for (const char *name; (name = g_dir_read_name(dir));) {
    g_autofree char *log = g_build_filename(folder, name, NULL);
    g_autoptr(SlAnalysis) analysis = test_analyse_fixture(log);

    g_test_message("%s", log);
    for (SlGoal goal = 0; goal < SL_N_GOALS; goal++)
      check_limits(analysis, goal);
  }
}

static void test_bill(void) {
  g_autoptr(SlAnalysis) analysis = test_analyse_fixture("advised/broadcasts_off.zstd");
  g_autoptr(SlBill) bill = sl_bill_new(analysis, G_MAXUINT);
  gint64 sum_ms = bill->idle_core_ms;

  for (guint i = 0; i < bill->lines->len; i++)
    sum_ms += g_array_index(bill->lines, SlBillItem, i).core_ms;
  g_assert_cmpfloat_with_epsilon(sum_ms, bill->core_ms, 0.02 * bill->core_ms);
  assert_has(g_array_index(bill->queries, SlBillItem, 0).label, ": q7");
  g_assert_cmpstr(sl_format_core_cost(9000000, SL_NO_PRICE).text, ==, "2.5 core-hours");
  g_assert_cmpstr(sl_format_core_cost(9000000, 5).text, ==, "12.50");
  g_assert_cmpstr(sl_format_core_cost(SL_UNKNOWN, 5).text, ==, "–");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/advice/reruns", test_reruns);
  g_test_add_func("/advice/measured-reruns", test_measured_reruns);
  g_test_add_func("/advice/hot-key-spills", test_hot_key_spills);
  g_test_add_func("/advice/settings-alone", test_settings_alone);
  g_test_add_func("/advice/goals", test_goals);
  g_test_add_func("/advice/sizes-follow-the-manager", test_sizes_follow_the_manager);
  g_test_add_func("/advice/dynamic-allocation", test_dynamic_allocation);
  g_test_add_func("/advice/shape", test_shape);
  g_test_add_func("/advice/less-memory", test_less_memory);
  g_test_add_func("/advice/set-in-session", test_set_in_session);
  g_test_add_func("/advice/several-runs", test_several_runs);
  g_test_add_func("/advice/largest-memory-holds", test_largest_memory_holds);
  g_test_add_func("/advice/harm", test_harm);
  g_test_add_func("/advice/failed-run", test_failed_run);
  g_test_add_data_func("/advice/limits/analysis", "analysis", test_limits_hold);
  g_test_add_data_func("/advice/limits/plan", "plan", test_limits_hold);
  g_test_add_data_func("/advice/limits/planted", "planted", test_limits_hold);
  g_test_add_func("/advice/bill", test_bill);
  return g_test_run();
}
