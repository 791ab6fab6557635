#include "ui/compare/sl-compare-view.h"
#include "ui/shell/sl-export-dialog.h"
#include "ui/test-logs.h"

/* GTK's file chooser leaks, from stacks that cannot be told apart from ours. So the tests that open
 * it are here, and this program alone is not checked for leaks. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void) {
  return 1;
}

static gboolean has_chosen(GtkFileChooser *chooser, GFile *file) {
  g_autoptr(GFile) chosen = gtk_file_chooser_get_file(chooser);

  return chosen && g_file_equal(chosen, file);
}

/* Selects the path in GTK's file chooser, and accepts it. */
static void choose_path(SlWindow *window, const char *path) {
  test_wait_until(test_find_window(GTK_TYPE_FILE_CHOOSER_DIALOG));
  g_autoptr(GtkWindow) dialog = g_object_ref(test_find_window(GTK_TYPE_FILE_CHOOSER_DIALOG));
  g_autoptr(GFile) file = g_file_new_for_path(path);
  GtkFileChooser *chooser = GTK_FILE_CHOOSER(dialog);

  test_focus_window(dialog);
  if (gtk_file_chooser_get_action(chooser) == GTK_FILE_CHOOSER_ACTION_SAVE) {
    test_keys(dialog, "ctrl+a");
    test_type(dialog, path);
  } else {
    /* What the location entry does with a typed path differs between GTK's versions. */
    g_assert_true(gtk_file_chooser_set_file(chooser, file, NULL));
  }
  test_wait_until(has_chosen(chooser, file));
  gboolean replaces = gtk_file_chooser_get_action(chooser) == GTK_FILE_CHOOSER_ACTION_SAVE &&
                      g_file_query_exists(file, NULL);

  gtk_dialog_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
  if (replaces)
    test_click_text(test_wait_for_dialog(GTK_TYPE_MESSAGE_DIALOG), "Replace");
  test_wait_until(!gtk_widget_get_mapped(GTK_WIDGET(dialog)));
  test_focus_window(GTK_WINDOW(window));
}

static void test_chooser_and_recent(SlWindow *window) {
  test_keys(window, "ctrl+o");
  choose_path(window, test_fixture(TEST_SKEWED));
  test_wait_until(test_find_text(window, "Skewed join"));
  test_keys(window, "ctrl+w");
  test_screenshot(window, "recent");
  test_click_text(window, "skewed_join.zstd");
  test_wait_until(test_find_text(window, "Skewed join"));
}

/* Answers the export dialog, and gives what was written. */
static char *export_redacted_markdown(SlWindow *window) {
  const char *path = test_path(test_folder((TestFile[]){{NULL}}), "report.md");
  GtkWindow *dialog = test_wait_for_dialog(SL_TYPE_EXPORT_DIALOG);
  char *report;

  test_click_text(dialog, "Markdown");
  test_click_text(dialog, "Redact");
  test_screenshot(dialog, "export");
  test_click_text(dialog, "Export…");
  choose_path(window, path);
  test_wait_until(test_find_text(window, "The report was exported"));
  g_assert_true(g_file_get_contents(path, &report, NULL, NULL));
  return report;
}

static void test_export(SlWindow *window) {
  test_window_open(window, test_fixture(TEST_SKEWED));
  test_keys(window, "ctrl+e");
  g_autofree char *report = export_redacted_markdown(window);

  g_assert_true(g_str_has_prefix(report, "# "));
  g_assert_nonnull(strstr(report, "Skewed join"));
  g_assert_null(strstr(report, "customers"));
}

/* GTK's chooser asks before it replaces a file, and a user in a hurry agrees. */
static void test_export_spares_the_open_log(SlWindow *window) {
  GBytes *log = test_fixture_bytes(TEST_SKEWED);
  const char *path = test_file("run.zstd", log);

  test_window_open(window, path);
  test_keys(window, "ctrl+e");
  test_click_text(test_wait_for_dialog(SL_TYPE_EXPORT_DIALOG), "Export…");
  choose_path(window, path);
  test_wait_until(test_find_text(window, "The report was"));

  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GBytes) after = g_file_load_bytes(file, NULL, NULL, NULL);

  g_assert_true(g_bytes_equal(after, log));
  g_assert_nonnull(test_find_text(window, "The report was not exported"));
}

/* From another page, which the timeline then replaces. */
static void test_save_image(SlWindow *window) {
  const char *path = test_path(test_folder((TestFile[]){{NULL}}), "run.png");

  test_window_open(window, test_fixture(TEST_SKEWED));
  test_keys(window, "ctrl+2");
  test_click_text(window, "Main Menu");
  test_click_text(window, "Save Timeline as Image");
  choose_path(window, path);
  test_wait_until(test_find_text(window, "Timeline saved"));
  g_autoptr(GdkTexture) image = gdk_texture_new_from_filename(path, NULL);

  g_assert_nonnull(image);
  g_assert_cmpint(gdk_texture_get_width(image), >=, 1400);
}

static void test_compare(SlWindow *window) {
  GActionGroup *actions = G_ACTION_GROUP(window);

  test_window_open(window, test_fixture(TEST_SKEWED));
  g_action_group_activate_action(actions, "compare-with-log", g_variant_new_boolean(FALSE));
  choose_path(window, test_fixture("planted/skewed_join-fixed.zstd"));
  test_wait_until(test_find_type(window, SL_TYPE_COMPARE_VIEW) && test_find_text(window, "faster"));
  test_screenshot(window, "compare");
  test_keys(window, "ctrl+w");
  g_assert_cmpint(test_count_tabs(window), ==, 2);
  g_action_group_activate_action(actions, "compare-with-tab", g_variant_new_int32(0));
  test_wait_until(test_find_type(window, SL_TYPE_COMPARE_VIEW) && test_find_text(window, "faster"));

  gtk_widget_activate_action(test_find_type(window, SL_TYPE_COMPARE_VIEW), "compare.export", NULL);
  g_autofree char *report = export_redacted_markdown(window);

  g_assert_nonnull(strstr(report, "The candidate is"));
}

static void test_save_graph(SlWindow *window) {
  const char *path = test_path(test_folder((TestFile[]){{NULL}}), "plan.svg");
  g_autoptr(GMarkupParseContext) xml =
      g_markup_parse_context_new(&(const GMarkupParser){0}, 0, NULL, NULL);
  g_autofree char *svg = NULL;

  test_window_open(window, test_file("deep", test_deep_plan(3, 1)));
  test_keys(window, "F11 g ctrl+s");
  choose_path(window, path);
  test_wait_until(test_find_text(window, "The graph was saved"));
  g_assert_true(g_file_get_contents(path, &svg, NULL, NULL));
  g_assert_true(g_markup_parse_context_parse(xml, svg, -1, NULL) &&
                g_markup_parse_context_end_parse(xml, NULL));
  g_assert_nonnull(strstr(svg, ">Range · &lt;b&gt;&amp;</text>"));
}

int main(int argc, char **argv) {
  test_driver_init(&argc, &argv);
  test_add_window_test("/choosing/open-and-recent", test_chooser_and_recent);
  test_add_window_test("/choosing/export", test_export);
  test_add_window_test("/choosing/export-spares-the-open-log", test_export_spares_the_open_log);
  test_add_window_test("/choosing/save-image", test_save_image);
  test_add_window_test("/choosing/compare", test_compare);
  test_add_window_test("/choosing/save-graph", test_save_graph);
  return g_test_run();
}
