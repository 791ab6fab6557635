#include "ui/test-logs.h"

#include "ui/run/sl-views.h"
#include "ui/shell/sl-app-settings.h"
#include "ui/table/sl-grid-private.h"
#include "ui/table/sl-grid-row.h"

#define START_MS 1800000000000

static void run_in_window(gconstpointer func) {
  g_autoptr(GSettingsSchema) schema = NULL;

  g_object_get(sl_app_settings_get(), "settings-schema", &schema, NULL);
  g_auto(GStrv) keys = g_settings_schema_list_keys(schema);

  for (char **key = keys; *key; key++)
    g_settings_reset(sl_app_settings_get(), *key);
  SlWindow *window = test_window_new();

  ((TestWindowFunc)func)(window);
  test_window_close(window);
  test_tidy();
}

void test_add_window_test(const char *path, TestWindowFunc func) {
  g_test_add_data_func(path, (gconstpointer)func, run_in_window);
}

GBytes *test_decoded(const char *relative_path) {
  return test_keep(g_string_free_to_bytes(test_read_log(test_fixture(relative_path))));
}

GBytes *test_many_stages(guint n) {
  GString *log = g_string_new(NULL);

  for (guint id = 0; id < n; id++) {
    gint64 start_ms = START_MS + 100 * (gint64)id, end_ms = start_ms + 10 + id % 80;
    g_autofree char *info =
        g_strdup_printf("\"Stage Info\":{\"Stage ID\":%u,\"Stage Attempt ID\":0,\"Stage "
                        "Name\":\"count at a.py:%u\","
                        "\"Number of Tasks\":0,\"Submission Time\":%" G_GINT64_FORMAT,
                        id, id, start_ms);

    g_string_append_printf(log,
                           "{\"Event\":\"SparkListenerStageSubmitted\",%s}}\n"
                           "{\"Event\":\"SparkListenerStageCompleted\",%s,"
                           "\"Completion Time\":%" G_GINT64_FORMAT "}}\n",
                           info, info, end_ms);
  }
  return test_join(test_opening("many", NULL, START_MS), test_keep(g_string_free_to_bytes(log)),
                   NULL);
}

GBytes *test_deep_plan(guint depth, guint n_leaves) {
  g_autoptr(GString) plan = g_string_new(NULL);

  for (guint level = 0; level < depth; level++) {
    g_string_append_printf(
        plan, "{\"nodeName\":\"Union\",\"simpleString\":\"Union level%u;\",\"children\":[", level);
    for (guint leaf = 0; leaf < n_leaves; leaf++)
      g_string_append(plan, "{\"nodeName\":\"Range\",\"simpleString\":\"Range <b>&\"},");
  }
  g_string_append(plan, "{\"nodeName\":\"Range\",\"simpleString\":\"Range bottom\"}");
  for (guint level = 0; level < depth; level++)
    g_string_append(plan, "]}");
  return test_join(
      test_opening("deep", NULL, START_MS),
      test_text("{\"Event\":\"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart\","
                "\"executionId\":0,\"description\":\"<i>%%s\",\"time\":%" G_GINT64_FORMAT
                ",\"sparkPlanInfo\":%s}\n",
                START_MS, plan->str),
      test_ending(START_MS + 1000), NULL);
}

guint test_count_rows(gpointer grid) {
  GtkListView *list = GTK_LIST_VIEW(test_find_type(grid, GTK_TYPE_LIST_VIEW));

  return g_list_model_get_n_items(G_LIST_MODEL(gtk_list_view_get_model(list)));
}

const char *test_grid_words(gpointer grid, guint position, guint column) {
  const SlGridLayout *layout = &SL_GRID(grid)->layout;
  g_auto(SlCell) cell = {0};

  g_assert_true(position < layout->n_rows && column < layout->n_slots);
  layout->describe(layout->owner, position, column, &cell);

  g_autofree char *words = sl_cell_dup_words(&cell);

  return g_intern_string(words);
}

void test_click_row(gpointer grid, guint position, double x, int button) {
  GtkWidget *list = test_find_type(grid, GTK_TYPE_LIST_VIEW);

  for (GtkWidget *item = gtk_widget_get_first_child(list); item;
       item = gtk_widget_get_next_sibling(item)) {
    GtkWidget *row = gtk_widget_get_first_child(item);

    if (sl_grid_row_get_position(SL_GRID_ROW(row)) == position) {
      test_click_at(row, x, gtk_widget_get_height(row) / 2., button);
      return;
    }
  }
  g_assert_not_reached();
}

void test_show_view(SlWindow *window, const char *name) {
  sl_run_view_show_page(sl_tab_get_view(sl_window_get_tab(window)), name);
  test_settle(window);
}

void test_show_every_view(SlWindow *window) {
  for (guint view = sl_n_views; view-- > 0;)
    test_show_view(window, sl_views[view].name);
}
