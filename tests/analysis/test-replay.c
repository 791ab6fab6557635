#include "test-events.h"

#include "analysis/replay/sl-replay.h"
#include "support/test-support.h"

#include <math.h>

#define MOST_ERROR 0.05

static void test_unchanged_replay(gconstpointer folder) {
  g_autoptr(GDir) dir = g_dir_open(test_fixture(folder), 0, NULL);
  guint n = 0;

  for (const char *name; (name = g_dir_read_name(dir)); n++) {
    g_autofree char *path = g_build_filename(test_fixture(folder), name, NULL);
    g_autoptr(SlRun) run = test_load_path(path);
    g_autoptr(SlAnalysis) analysis = test_analyse_run(run, NULL);

    g_test_message("%s: %+.1f%%", name, 100 * analysis->replay_error);
    g_assert_cmpint(analysis->replay_ms, >, 0);
    g_assert_cmpfloat(fabs(analysis->replay_error), <, MOST_ERROR);
  }
  g_assert_cmpuint(n, >, 0);
}

static SlAnalysis *analyse_on(const char *job, int slots) {
  g_autofree char *name = g_strdup_printf("analysis/%s-%d", job, slots);

  return test_analyse(name, NULL);
}

/* Each run predicts the real reruns at the other sizes. */
static void test_scaling(gconstpointer job) {
  const double most_error = 0.15;

  for (int from = 2; from <= 8; from *= 2)
    for (int to = 2; to <= 8; to *= 2) {
      if (from == to)
        continue;
      g_autoptr(SlAnalysis) seen = analyse_on(job, from), real = analyse_on(job, to);
      gint64 start_ms = sl_run_get_duration_ms(seen->run) - test_get_working_ms(seen);
      double predicted_ms = sl_analysis_predict_scaling(seen, to).duration_ms - start_ms;
      double error = predicted_ms / test_get_working_ms(real) - 1;

      g_test_message("%s from %d to %d: predicted %.1f s, took %.1f s, %+.1f%%", (const char *)job,
                     from, to, predicted_ms / 1000, test_get_working_ms(real) / 1000.0,
                     100 * error);
      g_assert_cmpfloat(fabs(error), <, most_error);
    }
}

static void test_scaling_curve(void) {
  g_autoptr(SlAnalysis) analysis = analyse_on("even_waves", 4);
  const gint64 slots[] = {1, 2, 4, 8, 16};

  g_assert_cmpuint(analysis->n_scaling, ==, G_N_ELEMENTS(slots));
  for (guint i = 0; i < G_N_ELEMENTS(slots); i++) {
    g_assert_cmpint(analysis->scaling[i].slots, ==, slots[i]);
    g_assert_true(i == 0 ||
                  (analysis->scaling[i].duration_ms < analysis->scaling[i - 1].duration_ms &&
                   analysis->scaling[i].core_ms > analysis->scaling[i - 1].core_ms));
  }
  g_assert_cmpint(analysis->scaling[2].duration_ms, ==, analysis->replay_ms);
  g_assert_cmpint(analysis->scaling[2].core_ms, ==, analysis->allocated_core_ms);
}

/* The scheduler hands out short tasks in runs, which must come to what placing each one would. */
static void test_many_tasks_match_plain_list_scheduling(void) {
  enum {
    N_TASKS = 5000,
    N_SLOTS = 16
  };
  g_autofree TestTask *tasks = g_new(TestTask, N_TASKS);
  g_autoptr(GRand) rand = g_rand_new_with_seed(7);
  gint64 free_ms[2][N_SLOTS] = {0}, end_ms[2] = {0};
  GString *log = test_events_start("4.1.0", "");

  for (guint i = 0; i < N_TASKS; i++) {
    gint64 duration_ms = g_rand_int_range(rand, 1, i % 500 == 7 ? 20000 : 200);

    for (int halved = 1; halved >= 0; halved--) {
      gint64 *slots = free_ms[halved], *first = slots;

      for (gint64 *slot = slots; slot < slots + (N_SLOTS >> halved); slot++)
        first = *slot < *first ? slot : first;
      tasks[i] = (TestTask){0, *first, duration_ms};
      *first += duration_ms;
      end_ms[halved] = MAX(end_ms[halved], *first);
    }
  }
  test_events_add_executor(log, 0, N_SLOTS, 0);
  test_events_add_stage(log, 0, tasks, N_TASKS, NULL);
  g_autoptr(SlAnalysis) analysis = test_events_analyse(log, end_ms[0]);
  SlScalingPoint halved = sl_analysis_predict_scaling(analysis, N_SLOTS / 2);

  g_assert_cmpfloat(fabs(analysis->replay_error), <, 0.02);
  g_assert_cmpfloat_with_epsilon(halved.duration_ms, end_ms[1], 0.02 * end_ms[1]);
}

static void test_account(void) {
  g_autoptr(SlAnalysis) paused = test_analyse("planted/driver_gap", NULL);
  g_autoptr(SlAnalysis) waiting = test_analyse("planted/too_few_tasks", NULL);
  const SlGap *gap =
      &paused->account
           .gaps[sl_account_find_gap(&paused->account, paused->run->app.start_ms + 20000)];

  g_assert_cmpint(paused->account.ms[SL_TIME_STARTUP], ==, 9791);
  g_assert_cmpint(paused->account.ms[SL_TIME_STAGES], ==, 5378);
  g_assert_cmpint(paused->account.ms[SL_TIME_SHUTDOWN], ==, 41260 - 33257);
  g_assert_cmpint(gap->kind, ==, SL_TIME_USER_DRIVER);
  test_assert_contains(gap->site_before, "count at");
  test_assert_contains(gap->site_after, "parquet at");
  g_assert_cmpint(waiting->account.ms[SL_TIME_WAITING], ==, 6094 - 4611);
}

/* The join's parents are skipped stages, which stand for two jobs that ran side by side. The
 * second queued for the slots of the first. */
static void test_dependencies(void) {
  g_autoptr(SlAnalysis) analysis = test_analyse("planted/skewed_join", NULL);
  const SlRun *run = analysis->run;
  const SlStageFigures *join = &analysis->stages[sl_run_find_stage(run, 6, 0)->index];
  const gint64 path[] = {0, 1, 2, 3, 6};

  g_assert_cmpuint(join->n_waited_for, ==, 2);
  g_assert_cmpint(run->stages[join->waited_for[0]]->id, ==, 3);
  g_assert_cmpint(run->stages[join->waited_for[1]]->id, ==, 2);
  g_assert_cmpuint(analysis->n_critical, ==, G_N_ELEMENTS(path));
  for (guint i = 0; i < G_N_ELEMENTS(path); i++)
    g_assert_cmpint(run->stages[analysis->critical_path[i]]->id, ==, path[i]);
}

static SlReplay *replay_of(const SlAnalysis *analysis) {
  return sl_replay_new(analysis->run,
                       (SlSteps){analysis->allocated_cores, analysis->n_allocated_steps});
}

static void test_executor_that_never_launched(void) {
  GString *log = test_events_start("4.1.0", "");

  test_events_add_executor(log, 0, 2, 0);
  test_events_add_stage(log, 0, &(TestTask){0, 0, 9000}, 1, NULL);
  test_events_remove_executor(log, 1, 9500, "Command exited with code 1");
  g_autoptr(SlAnalysis) analysis = test_events_analyse(log, 10000);

  g_assert_cmpint(analysis->slots, ==, 2);
  g_assert_cmpint(analysis->allocated_core_ms, ==, 20000);
}

/* One executor of 4 cores runs n_tasks of a minute, under dynamic allocation. */
static gint64 count_possible_slots(int most_executors, guint n_tasks) {
  g_autofree char *settings =
      g_strdup_printf("'spark.master':'yarn','spark.dynamicAllocation.enabled':'true',"
                      "'spark.dynamicAllocation.maxExecutors':'%d'",
                      most_executors);
  GString *log = test_events_start("3.5.1", settings);
  g_autofree TestTask *tasks = g_new(TestTask, n_tasks);

  for (guint i = 0; i < n_tasks; i++)
    tasks[i] = (TestTask){0, 5000 + (gint64)(i / 4) * 60000, 60000};
  test_events_add_executor(log, 0, 4, 5000);
  test_events_add_stage(log, 0, tasks, n_tasks, NULL);
  g_autoptr(SlAnalysis) analysis = test_events_analyse(log, tasks[n_tasks - 1].launch_ms + 60000);
  g_autoptr(SlReplay) replay = replay_of(analysis);

  g_assert_cmpint(sl_replay_get_slots(replay, 0), ==, 4);
  return sl_replay_get_possible_slots(replay, 0);
}

static void test_possible_slots(void) {
  g_assert_cmpint(count_possible_slots(50, 4), ==, 200);
  g_assert_cmpint(count_possible_slots(10000, 4), ==, 4);
  g_assert_cmpint(count_possible_slots(50, 40), ==, 4);
}

static void test_abandoned_stage(void) {
  GString *log = test_events_start("4.1.0", "");

  test_events_add_executor(log, 0, 2, 0);
  test_events_add_stage(log, 0, &(TestTask){0, 0, 30000}, 1, NULL);
  test_events_add_stage(log, 1, &(TestTask){0, 0, 30100, .reason = "'Reason':'TaskKilled'"}, 1,
                        "Job 1 cancelled Adaptive query execution has replanned the query");
  g_autoptr(SlAnalysis) analysis = test_events_analyse(log, 31000);
  g_autoptr(SlReplay) replay = replay_of(analysis);
  g_autoptr(SlChange) change = sl_change_new(analysis->run);

  g_assert_true(replay->graph.nodes[0].awaited);
  g_assert_false(replay->graph.nodes[1].awaited);
  g_assert_cmpint(sl_replay_get_wall_ms(replay, 0), ==, 30000);
  g_assert_cmpint(sl_replay_get_wall_ms(replay, 1), ==, 100);
  g_assert_false(analysis->stages[1].critical);
  sl_change_scale_stage(change, 0, 0.5);
  g_assert_cmpint(sl_replay_get_saving(replay, (const SlChange **)&change, 1), ==, 15000);
}

static void test_killed_while_hanging(void) {
  GString *log = test_events_start("4.1.0", "");

  test_events_add_executor(log, 0, 2, 0);
  test_events_add_stage(log, 0, &(TestTask){0, 0, 30000, .reason = "'Reason':'TaskKilled'"}, 1,
                        "Stage cancelled because SparkContext was shut down");
  g_autoptr(SlAnalysis) analysis = test_events_analyse(log, 30000);

  g_assert_true(analysis->stages[0].critical);
}

/* Stage 1 is submitted just after stage 0, gets the slot when that is done, and ends last. */
static void test_tiny_stage_in_the_queue(void) {
  GString *log = test_events_start("4.1.0", "");

  test_events_add_executor(log, 0, 1, 0);
  test_events_add_stage(log, 0, &(TestTask){0, 0, 60000}, 1, NULL);
  test_events_add_stage(log, 1, &(TestTask){0, 60000, 200}, 1, NULL);
  g_string_replace(log, "Submission Time\":1700000060000", "Submission Time\":1700000000010", 0);
  g_autoptr(SlAnalysis) analysis = test_events_analyse(log, 61000);
  g_autoptr(SlReplay) replay = replay_of(analysis);

  g_assert_cmpint(sl_span_get_ms(&analysis->run->stages[1]->span), >, 60000);
  g_assert_cmpint(sl_replay_get_wall_ms(replay, 0), ==, 60000);
  g_assert_cmpint(sl_replay_get_wall_ms(replay, 1), ==, 200);
  g_assert_cmpuint(analysis->n_critical, ==, 1);
  g_assert_cmpuint(analysis->critical_path[0], ==, 0);
}

/* The only executor is removed, yet four tasks go on to run at once. */
static void test_misfit_is_withheld(void) {
  const TestTask tasks[] = {{0, 1000, 9000}, {0, 1000, 9000}, {0, 1000, 9000}, {0, 1000, 9000}};
  GString *log = test_events_start("4.1.0", "");

  test_events_add_executor(log, 0, 4, 0);
  test_events_remove_executor(log, 0, 500, "lost");
  test_events_add_stage(log, 0, tasks, G_N_ELEMENTS(tasks), NULL);
  g_autoptr(SlAnalysis) analysis = test_events_analyse(log, 10000);

  g_assert_cmpint(analysis->replay_ms, ==, SL_UNKNOWN);
  g_assert_cmpint(analysis->recoverable_ms, ==, SL_UNKNOWN);
  g_assert_cmpuint(analysis->n_scaling, ==, 0);
}

/* The same log, with a second attempt of one map stage. */
static void test_rerun_counts_once(void) {
  g_autoptr(SlRun) run = test_load_path(test_fixture("planted/skewed_join.zstd"));
  g_autoptr(SlRun) rerun = test_load_path(test_fixture("analysis/stage_runs_again.zstd"));
  guint n = 0;

  g_assert_cmpuint(rerun->n_stages, ==, run->n_stages + 1);
  for (guint q = 0; q < run->n_queries; q++)
    for (guint i = 0; i < run->queries[q]->n_metrics; i++, n++)
      g_assert_cmpint(rerun->queries[q]->metrics[i].total, ==, run->queries[q]->metrics[i].total);
  g_assert_cmpuint(n, >, 0);
}

static void test_combined_savings(void) {
  g_autoptr(SlAnalysis) apart = test_analyse("analysis/uneven_chain-2", NULL);
  g_autoptr(SlAnalysis) overlapping = test_analyse("planted/buffered_hot_key", NULL);
  const guint ranks[] = {0, 1, 0};

  g_assert_cmpint(sl_analysis_predict_saving(apart, ranks, 0), ==, 0);
  g_assert_cmpint(sl_analysis_predict_saving(apart, ranks, 1), ==, apart->findings[0].saving_ms);
  g_assert_cmpfloat_with_epsilon(sl_analysis_predict_saving(apart, ranks, 3),
                                 apart->findings[0].saving_ms + apart->findings[1].saving_ms, 2);
  g_assert_cmpint(sl_analysis_predict_saving(overlapping, ranks, 2), <,
                  overlapping->findings[0].saving_ms + overlapping->findings[1].saving_ms);
}

static void test_overhead_adds_up(void) {
  g_autoptr(SlRun) run = test_load_path(test_fixture("runs/adaptive_tour.zstd"));

  g_autofree SlQueryFigures *figures = sl_query_figures_new(run);

  for (guint i = 0; i < run->n_queries; i++) {
    SlOverhead overhead = sl_overhead_of_query(run, figures, i);
    gint64 total_ms = 0;

    for (SlOverheadPart part = 0; part < SL_N_OVERHEAD_PARTS; part++) {
      g_assert_cmpint(overhead.ms[part], >=, 0);
      total_ms += overhead.ms[part];
    }
    g_assert_cmpint(total_ms, ==, sl_span_get_ms(&run->queries[i]->span));
    g_assert_true(run->queries[i]->n_stages == 0 || overhead.ms[SL_OVERHEAD_WORK] > 0);
  }
}

static void test_nested_work_is_no_overhead(void) {
  g_autoptr(SlRun) run = test_load_path(test_fixture("runs/adaptive_tour.zstd"));
  g_autofree SlQueryFigures *figures = sl_query_figures_new(run);
  const SlQuery *root = run->queries[8];

  g_assert_cmpuint(root->n_stages, ==, 0);
  g_assert_cmpint(run->queries[9]->root_id, ==, root->id);
  g_assert_cmpint(sl_overhead_of_query(run, figures, root->index).ms[SL_OVERHEAD_WORK], >, 0);
}

static void test_cancelled(void) {
  g_autoptr(SlRun) run = test_load_path(test_fixture("planted/straggler.zstd"));
  g_autoptr(GCancellable) cancellable = g_cancellable_new();

  g_cancellable_cancel(cancellable);
  g_assert_null(sl_analysis_new(run, NULL, cancellable));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/replay/unchanged/planted", "planted", test_unchanged_replay);
  g_test_add_data_func("/replay/unchanged/runs", "runs", test_unchanged_replay);
  g_test_add_data_func("/replay/unchanged/analysis", "analysis", test_unchanged_replay);
  g_test_add_data_func("/replay/scaling/even-waves", "even_waves", test_scaling);
  g_test_add_data_func("/replay/scaling/uneven-chain", "uneven_chain", test_scaling);
  g_test_add_data_func("/replay/scaling/two-branches", "two_branches", test_scaling);
  g_test_add_func("/replay/scaling/curve", test_scaling_curve);
  g_test_add_func("/replay/many-tasks", test_many_tasks_match_plain_list_scheduling);
  g_test_add_func("/replay/account", test_account);
  g_test_add_func("/replay/dependencies", test_dependencies);
  g_test_add_func("/replay/never-launched", test_executor_that_never_launched);
  g_test_add_func("/replay/possible-slots", test_possible_slots);
  g_test_add_func("/replay/abandoned-stage", test_abandoned_stage);
  g_test_add_func("/replay/killed-while-hanging", test_killed_while_hanging);
  g_test_add_func("/replay/tiny-stage-in-the-queue", test_tiny_stage_in_the_queue);
  g_test_add_func("/replay/misfit-is-withheld", test_misfit_is_withheld);
  g_test_add_func("/replay/rerun-counts-once", test_rerun_counts_once);
  g_test_add_func("/replay/combined-savings", test_combined_savings);
  g_test_add_func("/replay/overhead-adds-up", test_overhead_adds_up);
  g_test_add_func("/replay/nested-work", test_nested_work_is_no_overhead);
  g_test_add_func("/replay/cancelled", test_cancelled);
  return g_test_run();
}
