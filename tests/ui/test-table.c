#include "ui/table/sl-grid-private.h"
#include "ui/table/sl-table.h"
#include "ui/test-logs.h"

#define MANY_ROWS 1000000

enum {
  ID,
  NAME,
  BYTES
};

static const SlTableColumn columns[] = {
    {ID, "Id", SL_COLUMN_ID},
    {NAME, "Name", SL_COLUMN_TEXT, SL_COLUMN_EXPANDS},
    {BYTES, "Size", SL_COLUMN_BYTES, SL_COLUMN_BAR},
};

static const char *const names[] = {"host10", "=cmd()", "a \"b\", c", "host9", " -1+2", "Étage\n2"};

/* Row 1 has no size; the others' rise with the row. */
static gint64 get_number(gconstpointer data, guint row, int column) {
  return column == ID ? row : row == 1 ? SL_UNKNOWN : 1024 * (gint64)row;
}

static char *dup_text(gconstpointer data, guint row, int column) {
  return g_strdup(names[row % G_N_ELEMENTS(names)]);
}

static SlTable *show_table(guint n_rows) {
  static const SlTableFuncs funcs = {get_number, dup_text};
  SlTable *table = SL_TABLE(sl_table_new("Things", columns, G_N_ELEMENTS(columns), &funcs));

  sl_table_set_rows(table, n_rows, NULL, NULL);
  test_focus_window(g_object_new(GTK_TYPE_WINDOW, "child", table, "default-width", 600,
                                 "default-height", 400, NULL));
  return table;
}

static void close_table(SlTable *table) {
  gtk_window_destroy(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(table))));
  test_tidy();
}

static int find_position(SlTable *table, guint row) {
  for (guint position = 0; position < sl_table_get_n_shown(table); position++)
    if (sl_table_get_shown_row(table, position) == row)
      return position;
  return SL_NONE;
}

static void test_order(void) {
  SlTable *table = show_table(G_N_ELEMENTS(names));

  test_click_text(table, "Size");
  g_assert_cmpuint(sl_table_get_shown_row(table, 0), ==, 5);
  g_assert_cmpuint(sl_table_get_shown_row(table, 5), ==, 1);
  test_click_text(table, "Size");
  g_assert_cmpuint(sl_table_get_shown_row(table, 0), ==, 0);
  g_assert_cmpuint(sl_table_get_shown_row(table, 5), ==, 1);
  g_assert_cmpstr(test_grid_words(test_find_type(table, SL_TYPE_GRID), 5, BYTES), ==, "–");

  test_click_text(table, "Name");
  g_assert_cmpint(find_position(table, 3) + 1, ==, find_position(table, 0));

  sl_table_set_filter(table, "éTAGE 5");
  g_assert_cmpuint(sl_table_get_n_shown(table), ==, 1);
  sl_table_set_filter(table, "nowhere");
  g_assert_nonnull(test_find_text(table, "Nothing matches"));
  close_table(table);
}

static void keep_result(GObject *source, GAsyncResult *result, gpointer place) {
  *(GAsyncResult **)place = g_object_ref(result);
}

static gboolean export_to(SlTable *table, const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GAsyncResult) result = NULL;

  sl_table_export_async(table, file, keep_result, &result);
  test_wait_until(result);
  return sl_table_export_finish(table, result, NULL);
}

static void test_csv(void) {
  SlTable *table = show_table(G_N_ELEMENTS(names));
  const char *path = test_file("old.csv", test_text("old"));
  g_autofree char *csv = NULL;

  g_assert_true(export_to(table, path));
  g_assert_true(g_file_get_contents(path, &csv, NULL, NULL));
  g_assert_cmpstr(csv, ==,
                  "Id,Name,Size (B)\r\n0,host10,0\r\n1,'=cmd(),\r\n2,\"a \"\"b\"\", c\",2048\r\n"
                  "3,host9,3072\r\n4,' -1+2,4096\r\n5,\"Étage\n2\",5120\r\n");
  g_assert_false(export_to(table, test_path(path, "under-a-file.csv")));

  test_click_row(test_find_type(table, SL_TYPE_GRID), 3, 20, 1);
  test_keys(table, "ctrl+c");
  g_autofree char *copied = test_dup_clipboard(table);

  g_assert_cmpstr(copied, ==, "Id\tName\tSize (B)\r\n3\thost9\t3072\r\n");
  close_table(table);
}

static void test_menu(void) {
  SlTable *table = show_table(G_N_ELEMENTS(names));

  test_click_row(test_find_type(table, SL_TYPE_GRID), 3, 200, 3);
  test_click_text(table, "Copy Cell");
  g_autofree char *copied = test_dup_clipboard(table);

  g_assert_cmpstr(copied, ==, "host9");
  close_table(table);
}

static gint64 get_long_number(gconstpointer data, guint row, int column) {
  return 123456789 * (gint64)row;
}

static void test_long_numbers_fit(void) {
  static const SlTableColumn narrow[] = {{ID, "Id", SL_COLUMN_ID},
                                         {NAME, "Name", SL_COLUMN_TEXT, SL_COLUMN_EXPANDS},
                                         {BYTES, "Jobs", SL_COLUMN_COUNT, 0, 4}};
  static const SlTableFuncs funcs = {get_long_number, dup_text};
  SlTable *table = SL_TABLE(sl_table_new("Things", narrow, G_N_ELEMENTS(narrow), &funcs));

  test_focus_window(g_object_new(GTK_TYPE_WINDOW, "child", table, "default-width", 600, NULL));
  sl_table_set_rows(table, 2, NULL, NULL);
  test_settle(table);

  SlGrid *grid = test_find_type(table, SL_TYPE_GRID);

  for (guint column = 0; column < G_N_ELEMENTS(narrow); column++) {
    g_autoptr(PangoLayout) text =
        gtk_widget_create_pango_layout(GTK_WIDGET(grid), test_grid_words(grid, 1, column));
    int width;

    pango_layout_get_pixel_size(text, &width, NULL);
    g_assert_cmpint(width + 2 * SL_CELL_PADDING, <=, grid->layout.slots[column].width);
  }
  close_table(table);
}

static void test_million_rows(void) {
  SlTable *table = show_table(MANY_ROWS);
  SlGrid *grid = test_find_type(table, SL_TYPE_GRID);

  sl_table_select_row(table, 700000);
  test_wait_until(sl_table_get_n_shown(table) == MANY_ROWS);
  test_settle(table);
  test_click_row(grid, 700001, 20, 1);
  g_assert_cmpint(sl_table_get_selected_row(table), ==, 700001);
  test_keys(table, "End Up");
  g_assert_cmpint(sl_table_get_selected_row(table), ==, MANY_ROWS - 2);

  /* Only the last request is answered, and the selected row stays so. */
  sl_table_sort_by(table, NAME, FALSE);
  sl_table_sort_by(table, BYTES, TRUE);
  test_wait_until(sl_table_get_shown_row(table, 0) != 0);
  g_assert_cmpuint(sl_table_get_shown_row(table, 0), ==, MANY_ROWS - 1);
  g_assert_cmpint(sl_grid_get_selected(grid), ==, 1);

  sl_table_set_filter(table, "host");
  close_table(table);
}

static void keep_row(int *place, guint row) {
  *place = row;
}

static void test_rows_that_are_gone(void) {
  enum {
    BEFORE = 2000,
    AFTER = 1000
  };
  SlTable *table = show_table(BEFORE);
  SlGrid *grid = test_find_type(table, SL_TYPE_GRID);
  int row = SL_NONE;

  g_signal_connect_swapped(table, "row-selected", G_CALLBACK(keep_row), &row);
  test_wait_until(sl_table_get_n_shown(table) == BEFORE);
  sl_table_set_rows(table, AFTER, NULL, NULL);
  g_assert_cmpuint(sl_table_get_n_shown(table), ==, BEFORE);
  sl_grid_move_to(grid, AFTER - 1);
  sl_grid_move_to(grid, AFTER);
  g_assert_cmpint(row, ==, AFTER - 1);
  close_table(table);
}

int main(int argc, char **argv) {
  test_driver_init(&argc, &argv);
  g_test_add_func("/table/million-rows", test_million_rows);
  g_test_add_func("/table/rows-that-are-gone", test_rows_that_are_gone);
  g_test_add_func("/table/order", test_order);
  g_test_add_func("/table/long-numbers-fit", test_long_numbers_fit);
  g_test_add_func("/table/csv", test_csv);
  g_test_add_func("/table/menu", test_menu);
  return g_test_run();
}
