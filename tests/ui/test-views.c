#include "base/sl-format.h"
#include "ui/detail/sl-chart.h"
#include "ui/detail/sl-streaming-page.h"
#include "ui/pages/sl-executor-detail.h"
#include "ui/pages/sl-list-page.h"
#include "ui/shell/sl-app-settings.h"
#include "ui/shell/sl-manual.h"
#include "ui/table/sl-grid-row.h"
#include "ui/table/sl-grid.h"
#include "ui/test-logs.h"
#include "ui/widgets/sl-widgets.h"

#define START_MS 1800000000000 /* 2027-01-15T08:00:00Z */

static SlGrid *get_grid(SlWindow *window) {
  return test_find_type(test_find_type(window, SL_TYPE_LIST_PAGE), SL_TYPE_GRID);
}

static const char *get_view(SlWindow *window) {
  GtkWidget *view = test_find_type(window, SL_TYPE_RUN_VIEW);

  return gtk_stack_get_visible_child_name(
      GTK_STACK(gtk_widget_get_template_child(view, SL_TYPE_RUN_VIEW, "pages")));
}

/* The text in a column of the first row that starts with the name. */
static const char *get_cell(SlWindow *window, const char *name, guint column) {
  for (guint position = 0; position < test_count_rows(get_grid(window)); position++)
    if (g_str_has_prefix(test_grid_words(get_grid(window), position, 0), name))
      return test_grid_words(get_grid(window), position, column);
  g_error("No row is about %s", name);
}

#define CELL "import pandas\\ndf = spark.read.csv(path, header=True)"

/* A query, or with no description of its own an RDD job, that a Databricks cell ran. */
static GBytes *write_call(guint id, const char *method, const char *of_query, const char *of_job,
                          gint64 start_ms, gint64 end_ms) {
  g_autofree char *frames = g_strdup_printf(
      "org.apache.spark.sql.Dataset.%s(Dataset.scala:1)\\npy4j.Gateway.invoke(Gateway.java:2)",
      method);
  g_autofree char *link =
      of_query ? g_strdup_printf(",\"spark.sql.execution.id\":\"%u\"", id) : g_strdup("");
  const char *sql = "org.apache.spark.sql.execution.ui.SparkListenerSQLExecution";

  start_ms += START_MS;
  end_ms += START_MS;
  return test_join(
      test_text(of_query ? "{\"Event\":\"%sStart\",\"executionId\":%u,\"time\":%" G_GINT64_FORMAT
                           ",\"description\":\"%s\",\"details\":\"%s\"}\n"
                         : "\n",
                sql, id, start_ms, of_query, frames),
      test_text(
          "{\"Event\":\"SparkListenerJobStart\",\"Job ID\":%u,\"Submission Time\":%" G_GINT64_FORMAT
          ",\"Stage Infos\":[{\"Stage ID\":%u,\"Details\":\"%s\"}],"
          "\"Properties\":{\"spark.job.description\":\"%s\"%s}}\n{\"Event\":"
          "\"SparkListenerJobEnd\",\"Job ID\":%u,\"Completion Time\":%" G_GINT64_FORMAT "}\n",
          id, start_ms, id, frames, of_job, link, id, end_ms),
      test_text(of_query ? "{\"Event\":\"%sEnd\",\"executionId\":%u,\"time\":%" G_GINT64_FORMAT
                           "}\n"
                         : "\n",
                sql, id, end_ms),
      NULL);
}

static void test_lines_and_cells(SlWindow *window) {
  enum {
    DURATION = 1,
    SHARE,
    PAUSE = 4
  };
  GBytes *log =
      test_join(test_opening("notebook", NULL, START_MS),
                test_text("{\"Event\":\"SparkListenerEnvironmentUpdate\",\"Spark "
                          "Properties\":{\"spark.databricks.clusterUsageTags.clusterId\":\"1\","
                          "\"spark.databricks.clusterUsageTags.sparkVersion\":\"13.3\"}}\n"),
                write_call(0, "count", "import pandas...", CELL, 1000, 3000),
                write_call(1, "foreach", NULL, CELL, 4000, 9000),
                write_call(2, "foreach", NULL, "broadcast exchange (runId 1)", 8000, 10000),
                write_call(3, "showString", "df.show()", "df.show()", 10000, 14000),
                test_ending(START_MS + 20000), NULL);

  test_window_open(window, test_file("notebook", log));
  test_keys(window, "ctrl+2");
  g_assert_cmpstr(test_grid_words(get_grid(window), 0, 0), ==, "foreach()");
  g_assert_cmpstr(get_cell(window, "foreach", DURATION), ==, "6 s");
  g_assert_cmpstr(get_cell(window, "foreach", PAUSE), ==, "1 s");

  test_click_text(window, "Cells");
  g_assert_cmpuint(test_count_rows(get_grid(window)), ==, 2);
  g_assert_cmpstr(get_cell(window, "import pandas df", DURATION), ==, "8 s");
  g_assert_cmpstr(get_cell(window, "df.show()", SHARE), ==, "20%");

  test_click_text(test_find_type(window, SL_TYPE_LIST_PAGE), "Jobs");
  g_assert_cmpuint(test_count_rows(get_grid(window)), ==, 4);
  g_assert_cmpstr(test_grid_words(get_grid(window), 0, 1), ==, "foreach()");
}

/* By keyboard alone. */
static void test_why_the_cache_is_slow(SlWindow *window) {
  enum {
    FORMAT = 1,
    LEVEL = 1,
    FITTED = 3
  };
  SlSession *session = test_window_open(window, test_fixture("runs/cache_overflow.zstd"));

  test_keys(window, "ctrl+3");
  g_assert_cmpstr(get_cell(window, "orders", FORMAT), ==, "Parquet");
  test_keys(window, "ctrl+3");
  g_assert_cmpstr(get_view(window), ==, "caches");
  g_assert_true(g_str_has_prefix(get_cell(window, "", LEVEL), "MEMORY_ONLY"));
  g_assert_cmpstr(get_cell(window, "", FITTED), ==, "67%");
  test_screenshot(window, "caches");

  test_keys(window, "Down");
  int reader = sl_session_get_selection(session)->stage;

  test_keys(window, "Return");
  g_assert_cmpint(sl_session_get_selection(session)->stage, !=, reader);
  g_assert_nonnull(sl_session_get_analysis(session)
                       ->facts->stages[sl_session_get_selection(session)->stage]
                       .cache);
}

static void test_lost_executor(SlWindow *window) {
  SlSession *session = test_window_open(window, test_fixture("planted/lost_executor.zstd"));
  const SlRun *run = sl_session_get_run(session);
  guint lost = 0;

  while (!run->executors[lost].removed_reason)
    lost++;
  test_show_view(window, "executors");
  test_click_row(get_grid(window), lost, 20, 1);
  GtkWidget *detail = test_find_type(window, SL_TYPE_EXECUTOR_DETAIL);

  g_assert_nonnull(test_find_text(detail, run->executors[lost].removed_reason));
  g_assert_cmpstr(gtk_link_button_get_uri(test_find_type(detail, GTK_TYPE_LINK_BUTTON)), ==,
                  sl_pairs_get(&run->executors[lost].log_urls, "stderr"));
  g_assert_null(test_find_text(get_grid(window), "Peak Python RSS"));
  test_screenshot(window, "executor");

  /* Its id stays in view. */
  test_keys(window, "Right Right Right Right");
  graphene_rect_t bounds;

  g_assert_true(gtk_widget_compute_bounds(test_find_text(get_grid(window), "Host"),
                                          GTK_WIDGET(get_grid(window)), &bounds) &&
                bounds.origin.x < 0);
  g_assert_true(gtk_widget_compute_bounds(test_find_text(get_grid(window), "Executor"),
                                          GTK_WIDGET(get_grid(window)), &bounds) &&
                bounds.origin.x >= 0);
  test_screenshot(window, "executor-scrolled");

  /* Its last stretch of work leads to a task of its own. */
  test_keys(window, "F6 Tab Tab Tab");
  for (guint n = 0; !g_str_equal(get_view(window), "timeline"); n++) {
    g_assert_cmpuint(n, <, 100);
    test_keys(window, "End Return");
  }
  g_assert_cmpint(sl_session_get_selection(session)->executor, ==, lost);
  g_assert_cmpint(sl_session_get_selection(session)->task, !=, SL_NONE);
}

static void test_only_web_links_open(SlWindow *window) {
  GBytes *added =
      test_text("{\"Event\":\"SparkListenerExecutorAdded\",\"Executor ID\":\"1\",\"Executor "
                "Info\":{\"Log Urls\":{\"stderr\":\"file:///bin/sh\"}}}\n");
  SlSession *session = test_window_open(
      window, test_file("links", test_join(test_opening("links", NULL, START_MS), added,
                                           test_ending(START_MS + 9), NULL)));

  sl_session_select_executor(session, 0);
  test_show_view(window, "executors");
  g_assert_nonnull(test_find_text(window, "no sample of its memory"));
  g_assert_null(test_find_type(window, GTK_TYPE_LINK_BUTTON));
}

static void test_memory_samples(void) {
  g_autoptr(SlRun) run = test_load_path(test_fixture("analysis/crowded_heap.zstd"));

  g_assert_cmpuint(run->n_memory_samples, >, 1);
  for (guint executor = 0; executor < run->n_executors; executor++) {
    gint64 most = 0;

    for (const SlMemorySample *sample = run->memory_samples;
         sample < run->memory_samples + run->n_memory_samples; sample++)
      if (sample->executor == executor)
        most = MAX(most, sample->kib[SL_POOL_HEAP]);
    g_assert_cmpint(most, <=,
                    sl_or_zero(run->executors[executor].peaks.values[SL_PEAK_JVM_HEAP]) / 1024);
    g_assert_true(most > 0 || !sl_known(run->executors[executor].peaks.values[SL_PEAK_JVM_HEAP]));
  }
}

/* Ten batches of 1,000 rows, five seconds apart, while this many rows arrive for each. */
static const char *write_kafka_log(const char *name, guint n_arriving) {
  GBytes *log = test_opening(name, NULL, START_MS);

  for (guint batch = 0; batch < 10; batch++)
    log = test_join(
        log,
        test_text("{\"Event\":\"org.apache.spark.sql.streaming.StreamingQueryListener$"
                  "QueryProgressEvent\",\"progress\":{\"id\":\"5a1f\",\"runId\":\"77c0\","
                  "\"timestamp\":\"2027-01-15T08:00:%02u.000Z\",\"batchId\":%u,\"batchDuration\":"
                  "2000,\"eventTime\":{\"watermark\":\"2027-01-15T07:50:00.000Z\"},"
                  "\"sources\":[{\"description\":\"KafkaV2[Subscribe[orders]]\",\"numInputRows\":"
                  "1000,\"inputRowsPerSecond\":\"NaN\","
                  "\"endOffset\":\"{\\\"orders\\\":{\\\"0\\\":%u,\\\"1\\\":7}}\",\"latestOffset\":"
                  "\"{\\\"orders\\\":{\\\"0\\\":%u,\\\"1\\\":7}}\"}],"
                  "\"sink\":{\"description\":\"DeltaSink[/gold]\"}}}\n",
                  5 * batch, batch, 1000 * (batch + 1), n_arriving * (batch + 1)),
        NULL);
  return test_file(name, test_join(log, test_ending(START_MS + 50000), NULL));
}

static void test_stream_pace(SlWindow *window) {
  test_window_open(window, write_kafka_log("steady", 1000));
  test_show_view(window, "streaming");
  g_assert_nonnull(test_find_text(window, "Keeping up"));
  g_assert_nonnull(test_find_text(
      window, "took in 200 rows a second and could process 500, working for 40% of the time"));

  test_window_open(window, write_kafka_log("behind", 1500));
  test_show_view(window, "streaming");
  g_assert_nonnull(test_find_text(window, "Falling behind"));
  g_assert_nonnull(test_find_text(window, "from 2,500 rows to 5,000 rows"));
  g_assert_nonnull(
      test_find_text(window, "Source: KafkaV2[Subscribe[orders]]\nSink: DeltaSink[/gold]"));
  g_assert_nonnull(test_find_text(window, "Watermark Lag"));
  g_assert_null(test_find_text(window, "5a1f"));
  test_screenshot(window, "stream-behind");
}

static void test_six_pages_at_most(SlWindow *large) {
  SlWindow *window = test_window_new_sized(1024, 600);
  GBytes *failure = test_text(
      "{\"Event\":\"SparkListenerJobStart\",\"Job "
      "ID\":0}\n{\"Event\":\"SparkListenerJobEnd\",\"Job ID\":0,"
      "\"Job Result\":{\"Result\":\"JobFailed\",\"Exception\":{\"Message\":\"Broken\"}}}\n");
  const char *path = write_kafka_log("failed", 1000);
  guint n_pages = 0;

  test_append(path, failure);
  test_window_open(window, path);
  for (GtkWidget *button = gtk_widget_get_first_child(
           sl_run_view_get_switcher(sl_tab_get_view(sl_window_get_tab(window))));
       button; button = gtk_widget_get_next_sibling(button))
    n_pages += gtk_widget_get_visible(button);
  g_assert_cmpuint(n_pages, ==, 6);
  test_keys(window, "ctrl+6");
  g_assert_cmpstr(get_view(window), ==, "streaming");
  test_keys(window, "ctrl+2");
  test_click_text(window, "Caches");
  g_assert_cmpstr(get_view(window), ==, "caches");
  test_screenshot(window, "six-pages");
  test_show_every_view(window);
  g_assert_cmpint(gtk_widget_get_width(GTK_WIDGET(window)), <=, 1024);
  test_window_close(window);
}

static void test_comparison_fits(SlWindow *large) {
  SlWindow *window = test_window_new_sized(1024, 600);
  int width, height;

  test_window_open(window, test_fixture(TEST_SKEWED));
  test_window_open(window, test_fixture("planted/skewed_join-fixed.zstd"));
  gtk_widget_activate_action(GTK_WIDGET(window), "win.compare-with-tab", "i", 0);
  test_wait_until(test_find_text(window, "The candidate is"));
  test_screenshot(window, "small-comparison");
  gtk_widget_measure(GTK_WIDGET(window), GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  gtk_widget_measure(GTK_WIDGET(window), GTK_ORIENTATION_VERTICAL, 1024, &height, NULL, NULL, NULL);
  g_assert_cmpint(width, <=, 1024);
  g_assert_cmpint(height, <=, 600);
  test_window_close(window);
}

static void test_source_is_whole(SlWindow *window) {
  g_autofree char *columns = g_strnfill(9000, 'c');
  GBytes *query = test_text(
      "{\"Event\":\"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart\","
      "\"executionId\":0,\"time\":1001,"
      "\"description\":\"SELECT %s\\nFROM <t>\",\"details\":\"acme.Job.main(Job.scala:7)\"}\n",
      columns);
  SlSession *session = test_window_open(
      window,
      test_file("sql", test_join(test_opening("sql", NULL, 1000), query, test_ending(2000), NULL)));
  GtkTextIter start, end;

  sl_session_select_query(session, 0);
  test_click_text(window, "Source");
  gtk_text_buffer_get_bounds(gtk_text_view_get_buffer(test_find_type(window, GTK_TYPE_TEXT_VIEW)),
                             &start, &end);
  g_autofree char *text = gtk_text_iter_get_text(&start, &end);

  g_assert_cmpuint(strlen(text), >, 9000);
  g_assert_true(g_str_has_suffix(text, "c\nFROM <t>\nCall Stack\nacme.Job.main(Job.scala:7)\n"));
}

static void test_into_a_ticket(SlWindow *window) {
  const SlAnalysis *analysis =
      sl_session_get_analysis(test_window_open(window, test_fixture(TEST_SKEWED)));

  g_assert_nonnull(test_find_text(test_find_type(window, ADW_TYPE_HEADER_BAR), "skewed_join.zstd"));
  g_assert_nonnull(
      strstr(adw_tab_page_get_title(adw_tab_view_get_selected_page(test_window_get_tabs(window))),
             "skewed_join.zstd"));
  test_click_text(window, "Copy the Finding as Markdown");
  g_autofree char *finding = test_dup_clipboard(window);

  g_assert_true(g_str_has_prefix(finding, "#") && strstr(finding, analysis->findings[0].conf) &&
                strstr(finding, analysis->run->app.id));
  g_assert_null(strstr(finding, "Longest queries"));

  test_keys(window, "ctrl+shift+c");
  for (gboolean is_report = FALSE; !is_report; test_settle(window)) {
    g_autofree char *report = test_dup_clipboard(window);

    is_report = strstr(report, "## Longest queries") != NULL;
  }
}

static void test_every_help_page_shows(void) {
  g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "../help/C", NULL);
  g_autoptr(GDir) pages = g_dir_open(folder, 0, NULL);
  g_autoptr(GtkWidget) label = g_object_ref_sink(gtk_label_new(NULL));

  for (const char *name; (name = g_dir_read_name(pages));) {
    g_autofree char *id = g_strndup(name, strcspn(name, "."));
    g_autofree char *markup = sl_manual_dup_markup(folder, id);

    gtk_label_set_markup(GTK_LABEL(label), markup);
    g_assert_cmpuint(strlen(gtk_label_get_text(GTK_LABEL(label))), >, 100);
    g_assert_null(strstr(markup, "\"></a>"));
    g_assert_true(!g_str_equal(id, "findings") || strstr(markup, "<a href=\"finding-skew\">"));
  }
}

static void test_help_without_viewer(SlWindow *window) {
  g_autoptr(GAppInfo) viewer = g_app_info_get_default_for_uri_scheme("ghelp");

  if (viewer) {
    g_test_skip("This desktop has a help viewer");
    return;
  }
  test_window_open(window, test_fixture(TEST_SKEWED));
  test_click_text(window, "Learn More");
  GtkWindow *help = test_wait_for_dialog(ADW_TYPE_WINDOW);

  g_assert_nonnull(test_find_text(help, "What to change"));
  test_click_text(help, "Back");
  g_assert_nonnull(test_find_text(help, "Understand it"));
  test_keys(help, "Escape");
  test_wait_until(!test_find_window(ADW_TYPE_WINDOW));
}

static void test_keys_work_after_submenu(SlWindow *window) {
  test_window_open(window, test_fixture(TEST_SKEWED));
  test_window_open(window, test_fixture(TEST_SKEWED));
  test_keys(window, "F10");
  test_keys(window, "Up Up Up Up Up Return");
  test_keys(window, "Up Return");
  test_wait_until(adw_style_manager_get_dark(adw_style_manager_get_default()));
  test_keys(window, "ctrl+2");
  g_assert_cmpstr(get_view(window), !=, "timeline");

  test_keys(window, "F10");
  test_keys(window, "Return");
  test_keys(window, "Down Return");
  test_wait_until(test_count_tabs(window) == 3);
  test_settle(window);
  test_keys(window, "ctrl+w");
  g_assert_cmpint(test_count_tabs(window), ==, 2);
}

static void test_sizing_finding_keeps_its_page(SlWindow *window) {
  const SlAnalysis *analysis =
      sl_session_get_analysis(test_window_open(window, test_fixture("analysis/roomy_heap.zstd")));
  guint rank = 0;

  while (rank < analysis->n_findings && analysis->findings[rank].type != SL_FINDING_MEMORY_SIZING)
    rank++;
  g_assert_cmpuint(rank, <, analysis->n_findings);
  test_show_view(window, "executors");
  test_click_text(window, analysis->findings[rank].title);
  g_assert_cmpstr(get_view(window), ==, "executors");
}

static void test_units_stay_with_figures(void) {
  g_autoptr(GtkWidget) label = g_object_ref_sink(sl_paragraph_new("It read 12 GiB in 4 min", NULL));
  const PangoLogAttr *breaks =
      pango_layout_get_log_attrs_readonly(gtk_label_get_layout(GTK_LABEL(label)), NULL);

  g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(label)), ==, "It read 12 GiB in 4 min");
  g_assert_true(breaks[strlen("It read ")].is_line_break &&
                breaks[strlen("It read 12 GiB ")].is_line_break);
  g_assert_false(breaks[strlen("It read 12 ")].is_line_break ||
                 breaks[strlen("It read 12 GiB in 4 ")].is_line_break);
}

static void test_counts_are_grouped(void) {
  g_assert_cmpstr(sl_format_count(5241443564).text, ==, "5,241,443,564");

  G_GNUC_UNUSED g_auto(SlNeutralLocale) neutral = sl_neutral_locale_enter();

  g_assert_cmpstr(sl_format_count(5241443564).text, ==, "5241443564");
}

static void test_cells_are_accessible(SlWindow *window) {
  test_window_open(window, test_fixture(TEST_SKEWED));
  test_show_view(window, "stages");
  GtkWidget *row = test_find_type(get_grid(window), SL_TYPE_GRID_ROW);

  test_wait_until(gtk_widget_get_first_child(row));
  test_settle(window);
  GtkWidget *cell = gtk_widget_get_next_sibling(gtk_widget_get_first_child(row));

  gtk_test_accessible_assert_role(cell, GTK_ACCESSIBLE_ROLE_GRID_CELL);
  gtk_test_accessible_assert_property(cell, GTK_ACCESSIBLE_PROPERTY_LABEL,
                                      "join on hot_customer = cid");
  gtk_test_accessible_assert_property(cell, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, "What It Does");
  g_assert_cmpint(gtk_widget_get_width(cell), >, 100);
}

int main(int argc, char **argv) {
  test_driver_init(&argc, &argv);
  g_test_add_func("/views/memory-samples", test_memory_samples);
  g_test_add_func("/views/every-help-page-shows", test_every_help_page_shows);
  g_test_add_func("/views/units-stay-with-figures", test_units_stay_with_figures);
  g_test_add_func("/views/counts-are-grouped", test_counts_are_grouped);
  test_add_window_test("/views/lines-and-cells", test_lines_and_cells);
  test_add_window_test("/views/why-the-cache-is-slow", test_why_the_cache_is_slow);
  test_add_window_test("/views/six-pages-at-most", test_six_pages_at_most);
  test_add_window_test("/views/comparison-fits", test_comparison_fits);
  test_add_window_test("/views/lost-executor", test_lost_executor);
  test_add_window_test("/views/only-web-links-open", test_only_web_links_open);
  test_add_window_test("/views/stream-pace", test_stream_pace);
  test_add_window_test("/views/source-is-whole", test_source_is_whole);
  test_add_window_test("/views/into-a-ticket", test_into_a_ticket);
  test_add_window_test("/views/help-without-viewer", test_help_without_viewer);
  test_add_window_test("/views/sizing-finding-keeps-its-page", test_sizing_finding_keeps_its_page);
  test_add_window_test("/views/cells-are-accessible", test_cells_are_accessible);
  test_add_window_test("/views/keys-work-after-submenu", test_keys_work_after_submenu);
  return g_test_run();
}
