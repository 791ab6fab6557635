#include "analysis/plan/sl-explanation.h"
#include "analysis/thresholds/sl-thresholds-file.h"
#include "base/sl-format.h"
#include "report/sl-longest.h"
#include "ui/findings/sl-finding-row.h"
#include "ui/findings/sl-findings.h"
#include "ui/pages/sl-list-page.h"
#include "ui/plan/sl-plan-view.h"
#include "ui/run/sl-detail-pane.h"
#include "ui/shell/sl-app-settings.h"
#include "ui/shell/sl-preferences.h"
#include "ui/table/sl-grid.h"
#include "ui/test-logs.h"
#include "ui/timeline/sl-timeline.h"
#include "ui/widgets/sl-widgets.h"

#include <glib/gstdio.h>

/* Far enough from a row's edge to miss its expander. */
#define ROW_TEXT_X 250

static SlGrid *get_plan(SlWindow *window) {
  return test_find_type(test_find_type(window, SL_TYPE_PLAN_VIEW), SL_TYPE_GRID);
}

static const char *get_selected_words(SlGrid *grid) {
  g_assert_cmpint(sl_grid_get_selected(grid), !=, SL_NONE);
  return test_grid_words(grid, sl_grid_get_selected(grid), 0);
}

static int find_row(SlGrid *grid, const char *text) {
  for (guint position = 0; position < test_count_rows(grid); position++)
    if (strstr(test_grid_words(grid, position, 0), text))
      return position;
  return SL_NONE;
}

static const char *get_detail_page(SlWindow *window) {
  return sl_detail_pane_get_page(test_find_type(window, SL_TYPE_DETAIL_PANE));
}

static gint64 get_stage_id(SlSession *session) {
  return sl_session_get_run(session)->stages[sl_session_get_selection(session)->stage]->id;
}

static void test_finding_to_operator_and_back(SlWindow *window) {
  SlSession *session = test_window_open(window, test_fixture(TEST_SKEWED));
  SlSelection first = *sl_session_get_selection(session);

  g_assert_cmpint(first.finding, ==, 0);
  g_assert_cmpint(get_stage_id(session), ==, 6);
  g_assert_true(
      g_str_has_prefix(get_selected_words(get_plan(window)), "SortMergeJoin inner · Skew"));

  test_click_row(get_plan(window), find_row(get_plan(window), "customers"), ROW_TEXT_X, 1);
  g_assert_cmpint(get_stage_id(session), ==, 2);

  test_keys(window, "alt+Left");
  g_assert_true(sl_selection_equal(sl_session_get_selection(session), &first));
  g_assert_true(g_str_has_prefix(get_selected_words(get_plan(window)), "SortMergeJoin"));
  test_keys(window, "alt+Right");
  g_assert_cmpint(get_stage_id(session), ==, 2);

  test_click(test_find_text(test_find_type(window, SL_TYPE_FINDING_ROW), "Skewed join"));
  g_assert_true(sl_selection_equal(sl_session_get_selection(session), &first));
}

static void test_one_click_to_the_task(SlWindow *window) {
  SlSession *session = test_window_open(window, test_fixture(TEST_SKEWED));

  test_click_text(window, "Show Task");
  const SlSelection *selection = sl_session_get_selection(session);
  const SlStage *stage = sl_session_get_run(session)->stages[selection->stage];

  g_assert_cmpint(sl_tasks_get(&stage->tasks, SL_TASK_READ_BYTES, selection->task), ==,
                  stage->totals.max[SL_TASK_READ_BYTES]);
  g_assert_cmpstr(get_detail_page(window), ==, "tasks");
  test_wait_until(sl_table_get_selected_row(test_find_type(window, SL_TYPE_TABLE)) ==
                  selection->task);
  test_click_text(window, "Back to the Previous Selection");
  g_assert_cmpstr(get_detail_page(window), ==, "plan");
}

static void test_failure_shows_its_error(SlWindow *window) {
  test_window_open(window, test_fixture("runs/failed_job.zstd"));
  g_assert_cmpstr(get_detail_page(window), ==, "errors");
}

static void test_tick_and_copy(SlWindow *window) {
  SlAnalysis *analysis =
      sl_session_get_analysis(test_window_open(window, test_fixture(TEST_SKEWED)));
  gint64 saving_ms = sl_analysis_predict_saving(analysis, (guint[]){0}, 1);
  g_autofree char *prediction =
      g_strconcat("With 1 fix: about ",
                  sl_format_duration(sl_run_get_duration_ms(analysis->run) - saving_ms).text, NULL);

  test_click(test_find_type(window, GTK_TYPE_CHECK_BUTTON));
  test_wait_until(test_find_text(window, prediction));
  test_click_text(window, "Copy Settings");
  g_autofree char *copied = test_dup_clipboard(window);

  g_assert_true(g_str_has_prefix(copied, "--conf spark."));
  g_assert_cmpstr(copied, ==, analysis->findings[0].conf);
  test_click(test_find_type(window, GTK_TYPE_CHECK_BUTTON));
  g_assert_null(test_find_text(window, prediction));
}

static void test_plan_by_keyboard(SlWindow *window) {
  SlSession *session = test_window_open(window, test_fixture(TEST_SKEWED));
  SlGrid *plan = get_plan(window);
  guint n_rows = test_count_rows(plan);
  const SlRun *run = sl_session_get_run(session);
  g_autoptr(SlExplanation) explanation = sl_explanation_new(run, run->queries[0]);

  for (int i = 0; i < 3 && !sl_widget_has_focus_within(plan); i++)
    test_keys(window, "F6");
  test_keys(window, "Down");
  g_assert_true(g_str_has_prefix(get_selected_words(plan), "Sort · streamed"));
  test_keys(window, "Left");
  g_assert_cmpuint(test_count_rows(plan), <, n_rows);
  test_keys(window, "Right");
  g_assert_cmpuint(test_count_rows(plan), ==, n_rows);

  test_keys(window, "v");
  g_assert_cmpint(find_row(plan, "AQEShuffleRead"), ==, SL_NONE);
  test_keys(window, "v");
  g_assert_cmpint(find_row(plan, "added"), ==, find_row(plan, "AQEShuffleRead"));

  test_keys(window, "c ctrl+c");
  g_autofree char *copied = test_dup_clipboard(window);

  g_assert_cmpint(sl_session_get_selection(session)->node, ==, explanation->costliest);
  g_assert_cmpstr(copied, ==, run->queries[0]->final_plan->nodes[explanation->costliest].text);

  g_assert_cmpint(find_row(plan, "WholeStageCodegen"), ==, SL_NONE);
  gtk_widget_activate_action(GTK_WIDGET(plan), "plan.wrappers", NULL);
  g_assert_cmpint(find_row(plan, "WholeStageCodegen"), !=, SL_NONE);

  /* Tab leaves the tree, and does not walk its rows. */
  test_keys(window, "Tab");
  g_assert_false(sl_widget_has_focus_within(plan));
}

static void test_deep_plan_is_searched(SlWindow *window) {
  test_window_open(window, test_file("deep", test_deep_plan(500, 3)));
  SlGrid *plan = get_plan(window);

  g_assert_cmpuint(test_count_rows(plan), ==, 2001);
  test_click_row(plan, 0, 12, 1);
  g_assert_cmpuint(test_count_rows(plan), ==, 1);
  test_click_row(plan, 0, ROW_TEXT_X, 1);
  test_keys(window, "ctrl+f");
  test_type(window, "LEVEL497;");
  test_wait_until(sl_grid_get_selected(plan) == 497 * 4 && test_find_text(window, "1 match"));
  test_settle(window);
  test_screenshot(window, "deep-plan");
  test_click_row(plan, 497 * 4 + 1, ROW_TEXT_X, 1);
  g_assert_cmpint(sl_grid_get_selected(plan), ==, 497 * 4 + 1);
}

static SlTable *get_page_table(SlWindow *window) {
  return test_find_type(test_find_type(window, SL_TYPE_LIST_PAGE), SL_TYPE_TABLE);
}

static void test_stages_page(SlWindow *window) {
  SlSession *session = test_window_open(window, test_fixture(TEST_SKEWED));
  const SlRun *run = sl_session_get_run(session);
  const SlStage *join = sl_run_find_stage(run, 6, 0);

  test_click_text(window, "My Code");
  test_click_text(test_find_type(window, SL_TYPE_LIST_PAGE), "Stages");
  SlTable *table = get_page_table(window);

  g_assert_cmpuint(sl_table_get_n_shown(table), ==, run->n_stages);
  g_assert_cmpuint(sl_table_get_shown_row(table, 0), ==, join->index);
  g_assert_cmpint(sl_table_get_selected_row(table), ==, join->index);

  test_keys(window, "ctrl+f");
  test_type(window, "scan CUSTOMERS");
  test_wait_until(sl_table_get_n_shown(table) == 1);
  test_keys(window, "Return Down");
  g_assert_cmpint(get_stage_id(session), ==, 2);
  test_keys(window, "ctrl+f Escape");
  test_wait_until(sl_table_get_n_shown(table) == run->n_stages);

  sl_session_set_range(session, join->span.end_ms - 2000, join->span.end_ms - 1000);
  g_assert_cmpuint(sl_table_get_n_shown(table), ==, 1);
  test_click_text(window, "Tables cover 1");
  g_assert_cmpuint(sl_table_get_n_shown(table), ==, run->n_stages);
}

/* A command that does its work in a nested query has that work in its totals, as in the reports,
 * and is not the plan to open on. */
static void test_nested_queries(SlWindow *window) {
  enum {
    TASKS_COLUMN = 7
  };
  SlSession *session = test_window_open(window, test_fixture("runs/adaptive_tour.zstd"));
  const SlAnalysis *analysis = sl_session_get_analysis(session);
  g_autoptr(GArray) reported = sl_rank_queries(analysis, 1);
  const SlRun *run = analysis->run;
  guint n_tasks = 0;

  sl_session_select_finding(session, SL_NONE);
  g_assert_cmpint(sl_session_get_shown_query(session), ==, g_array_index(reported, guint, 0));
  g_assert_true(analysis->queries[8].only_wraps);

  test_show_view(window, "queries");
  sl_table_sort_by(get_page_table(window), SL_NONE, FALSE);
  for (guint i = 0; i < run->n_stages; i++)
    if (run->stages[i]->query != SL_NONE &&
        run->queries[run->stages[i]->query]->root_id == run->queries[8]->id)
      n_tasks += run->stages[i]->tasks.n;
  g_assert_cmpuint(n_tasks, >, 0);
  g_assert_cmpstr(test_grid_words(test_find_type(window, SL_TYPE_GRID), 8, TASKS_COLUMN), ==,
                  sl_format_count(n_tasks).text);
}

static void test_configuration_is_searched(SlWindow *window) {
  test_window_open(window, test_fixture(TEST_SKEWED));
  test_click_text(window, "Cluster");
  test_click_text(window, "Configuration");
  test_keys(window, "ctrl+f");
  test_type(window, "PARTITIONS shuffle");
  test_wait_until(sl_table_get_n_shown(get_page_table(window)) == 2);
  g_assert_cmpstr(test_grid_words(test_find_type(window, SL_TYPE_GRID), 0, 1), ==, "16");
}

/* In a run with findings and in one with none, Tab and Shift+Tab pass through every pane. */
static void test_tab_reaches_everything(SlWindow *window) {
  const char *logs[] = {test_fixture(TEST_SKEWED), test_file("plain", test_deep_plan(3, 1))};
  const GType panes[] = {SL_TYPE_FINDINGS, SL_TYPE_TIMELINE, SL_TYPE_PLAN_VIEW};

  for (guint i = 0; i < 2 * G_N_ELEMENTS(logs); i++) {
    test_window_open(window, logs[i / 2]);
    g_assert_true(sl_widget_has_focus_within(test_find_type(window, SL_TYPE_TIMELINE)));
    for (guint pane = 0; pane < G_N_ELEMENTS(panes); pane++)
      for (guint n = 0; !sl_widget_has_focus_within(test_find_type(window, panes[pane])); n++) {
        g_assert_cmpuint(n, <, 60);
        test_keys(window, i % 2 ? "shift+Tab" : "Tab");
      }
    test_keys(window, "F6");
    g_assert_true(sl_widget_has_focus_within(test_find_type(window, SL_TYPE_FINDINGS)));
  }
  test_keys(window, "alt+1");
  g_assert_nonnull(test_find_text(window, "Skewed join"));
}

static void test_accessible_names(SlWindow *window) {
  test_window_open(window, test_fixture(TEST_SKEWED));
  gtk_test_accessible_assert_property(test_find_type(window, SL_TYPE_FINDINGS),
                                      GTK_ACCESSIBLE_PROPERTY_LABEL, "Findings");
  gtk_test_accessible_assert_property(get_plan(window), GTK_ACCESSIBLE_PROPERTY_LABEL, "Plan");
  gtk_test_accessible_assert_role(get_plan(window), GTK_ACCESSIBLE_ROLE_TREE_GRID);
}

static void test_small_window(SlWindow *large) {
  SlWindow *window = test_window_new_sized(1024, 600);

  test_window_open(window, test_fixture("runs/streaming.zstd"));
  test_window_open(window, test_fixture("formats/killed/local-1798874875894.zstd.inprogress"));
  for (int page = 1; page <= 6; page++) {
    test_xdotool("key ctrl+%d", page);
    test_settle(window);
    g_assert_cmpint(gtk_widget_get_width(GTK_WIDGET(window)), <=, 1024);
    g_assert_cmpint(gtk_widget_get_height(GTK_WIDGET(window)), <=, 600);
  }
  test_window_close(window);
  g_assert_cmpint(g_settings_get_int(sl_app_settings_get(), "window-width"), ==, 1024);
}

static void test_panes_are_remembered(SlWindow *window) {
  test_window_open(window, test_fixture(TEST_SKEWED));
  GtkPaned *paned = test_find_type(window, GTK_TYPE_PANED);
  int before = gtk_paned_get_position(paned);

  test_drag(paned, before, 700, paned, before + 100, 700);
  test_window_open(window, test_fixture(TEST_SKEWED));
  g_assert_cmpint(
      ABS(gtk_paned_get_position(test_find_type(window, GTK_TYPE_PANED)) - before - 100), <=, 2);
  test_keys(window, "F9");
  g_assert_null(test_find_type(window, SL_TYPE_FINDINGS));
}

static void test_preferences(SlWindow *window) {
  SlSession *session = test_window_open(window, test_fixture(TEST_SKEWED));
  const SlThreshold *threshold = sl_threshold_at(0);
  double half = threshold->default_value / 2;
  g_autofree char *text = sl_unit_format(threshold->unit, half);
  g_autofree char *path = sl_thresholds_dup_default_path();

  test_keys(window, "ctrl+comma");
  GtkWindow *dialog = test_wait_for_dialog(SL_TYPE_PREFERENCES);

  test_click(test_find_type(dialog, GTK_TYPE_ENTRY));
  test_keys(dialog, "ctrl+a x Return");
  g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
  test_screenshot(dialog, "preferences");
  test_keys(dialog, "ctrl+a");
  test_type(dialog, text);
  test_keys(dialog, "Return");
  test_wait_until(sl_thresholds_get(sl_session_get_analysis(session)->thresholds, threshold->key) ==
                  half);
  g_autoptr(SlThresholds) saved = sl_thresholds_load(path, NULL);

  g_assert_cmpfloat(sl_thresholds_get(saved, threshold->key), ==, half);
  test_append(path, test_text("[skew]\nraito=3\n"));
  test_click_text(dialog, "Reset All");
  test_wait_until(sl_thresholds_get(sl_session_get_analysis(session)->thresholds, threshold->key) ==
                  threshold->default_value);
  gtk_window_close(dialog);
  g_autoptr(SlThresholds) after_reset = sl_thresholds_load(path, NULL);

  g_assert_nonnull(after_reset);
  g_assert_cmpint(g_remove(path), ==, 0);
}

static void test_shortcuts_and_about(SlWindow *window) {
  test_keys(window, "ctrl+question");
  GtkWindow *dialog = test_wait_for_dialog(GTK_TYPE_SHORTCUTS_WINDOW);

  test_screenshot(dialog, "shortcuts");
  g_assert_nonnull(test_find_text(dialog, "Open a folder"));
  gtk_window_close(dialog);
  g_action_group_activate_action(G_ACTION_GROUP(window), "about", NULL);
  dialog = test_wait_for_dialog(ADW_TYPE_ABOUT_WINDOW);
  g_assert_nonnull(test_find_text(dialog, "Stagelight"));
  gtk_window_close(dialog);
}

int main(int argc, char **argv) {
  test_driver_init(&argc, &argv);
  test_add_window_test("/exploring/finding-to-operator-and-back",
                       test_finding_to_operator_and_back);
  test_add_window_test("/exploring/one-click-to-the-task", test_one_click_to_the_task);
  test_add_window_test("/exploring/failure-shows-its-error", test_failure_shows_its_error);
  test_add_window_test("/exploring/tick-and-copy", test_tick_and_copy);
  test_add_window_test("/exploring/plan-by-keyboard", test_plan_by_keyboard);
  test_add_window_test("/exploring/deep-plan", test_deep_plan_is_searched);
  test_add_window_test("/exploring/stages-page", test_stages_page);
  test_add_window_test("/exploring/nested-queries", test_nested_queries);
  test_add_window_test("/exploring/configuration", test_configuration_is_searched);
  test_add_window_test("/exploring/tab-reaches-everything", test_tab_reaches_everything);
  test_add_window_test("/exploring/accessible-names", test_accessible_names);
  test_add_window_test("/exploring/small-window", test_small_window);
  test_add_window_test("/exploring/panes-are-remembered", test_panes_are_remembered);
  test_add_window_test("/exploring/preferences", test_preferences);
  test_add_window_test("/exploring/shortcuts-and-about", test_shortcuts_and_about);
  return g_test_run();
}
