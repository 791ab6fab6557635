#include "ui/table/sl-table.h"

#include "ui/shell/sl-choose.h"
#include "ui/shell/sl-toast.h"
#include "ui/table/sl-grid.h"
#include "ui/table/sl-table-csv.h"

#include <glib/gi18n.h>

/* So few rows are sorted in less time than a worker takes to answer, and without a flicker. */
#define ROWS_SORTED_AT_ONCE 200

struct _SlTable {
  GtkWidget parent_instance;
  char *label, *empty_text;
  SlGrid *grid;
  SlTableRows *rows;
  SlTableQuery query;
  SlTableView *view;        /* on show; of earlier rows while a worker makes the next */
  GCancellable *refreshing; /* or NULL */
  int selected_row;
  gboolean reveal_selected;
};

G_DEFINE_FINAL_TYPE(SlTable, sl_table, GTK_TYPE_WIDGET)

enum {
  ROW_SELECTED,
  ROW_ACTIVATED,
  SHOWN_CHANGED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

static void describe(gpointer owner, guint position, guint column, SlCell *cell) {
  const SlTableView *view = SL_TABLE(owner)->view;
  const SlTableRows *rows = view->rows;
  guint row = view->order[position];

  cell->text = sl_table_rows_dup_text(rows, row, column);
  if (rows->funcs->get_tint)
    cell->tint = rows->funcs->get_tint(rows->data, row, rows->columns[column].id);
  if (rows->columns[column].kind <= SL_COLUMN_ID)
    return;
  gint64 value = sl_table_rows_get_number(rows, row, column);

  if (value == 0 || value == SL_UNKNOWN_CHANGE)
    cell->tint = SL_TINT_DIM;
  else if (rows->columns[column].flags & SL_COLUMN_BAR && view->largest[column] > 0)
    cell->bar = (double)ABS(value) / view->largest[column];
  cell->bar_tint = cell->tint == SL_TINT_PLAIN ? SL_TINT_ACCENT : cell->tint;
}

static void show_selection(SlTable *self) {
  int position = sl_table_view_find(self->view, self->selected_row);

  sl_grid_select(self->grid, position);
  if (self->reveal_selected && position != SL_NONE)
    sl_grid_reveal(self->grid, position);
  self->reveal_selected &= self->refreshing != NULL;
}

static void show_empty_text(SlTable *self) {
  sl_grid_set_empty_text(self->grid, self->refreshing     ? ""
                                     : self->query.filter ? _("Nothing matches the search")
                                                          : self->empty_text);
}

static void fit_column(SlTable *self, guint column) {
  SlColumnKind kind = self->view->rows->columns[column].kind;

  sl_grid_set_column_visible(self->grid, column, !self->view->empty[column]);
  if (!sl_column_shows_every_digit(kind))
    return;
  g_autofree char *longest = sl_column_dup_figure(kind, self->view->largest[column]);

  sl_grid_widen_column(self->grid, column, g_utf8_strlen(longest, -1));
}

static void take_view(SlTable *self, SlTableView *view) {
  g_clear_object(&self->refreshing);
  g_clear_pointer(&self->view, sl_table_view_unref);
  self->view = view;
  for (guint column = 0; column < view->rows->n_columns; column++)
    fit_column(self, column);
  sl_grid_set_n_rows(self->grid, view->n);
  show_empty_text(self);
  show_selection(self);
  g_signal_emit(self, signals[SHOWN_CHANGED], 0);
}

typedef struct {
  SlTableRows *rows;
  SlTableQuery query;
} Refresh;

static void free_refresh(gpointer data) {
  Refresh *refresh = data;

  sl_table_rows_unref(refresh->rows);
  g_free(refresh->query.filter);
  g_free(refresh);
}

static void refresh_in_thread(GTask *task, gpointer source, gpointer data,
                              GCancellable *cancellable) {
  Refresh *refresh = data;

  g_task_return_pointer(task, sl_table_view_new(refresh->rows, &refresh->query, cancellable),
                        (GDestroyNotify)sl_table_view_unref);
}

/* Disposal cancels, and a cancelled task gives NULL, so the table is alive if there is a view. */
static void on_refreshed(GObject *source, GAsyncResult *result, gpointer table) {
  SlTableView *view = g_task_propagate_pointer(G_TASK(result), NULL);

  if (view)
    take_view(table, view);
}

static void refresh(SlTable *self) {
  g_cancellable_cancel(self->refreshing);
  g_clear_object(&self->refreshing);
  if (self->rows->n_rows <= ROWS_SORTED_AT_ONCE) {
    take_view(self, sl_table_view_new(self->rows, &self->query, NULL));
    return;
  }
  Refresh *request = g_new(Refresh, 1);

  *request = (Refresh){sl_table_rows_ref(self->rows), self->query};
  request->query.filter = g_strdup(self->query.filter);
  self->refreshing = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(NULL, self->refreshing, on_refreshed, self);

  g_task_set_task_data(task, request, free_refresh);
  g_task_run_in_thread(task, refresh_in_thread);
  show_empty_text(self);
}

static void sort_by_position(SlTable *self, int column, gboolean descending) {
  self->query.column = column;
  self->query.descending = descending;
  sl_grid_show_order(self->grid, column, descending);
  refresh(self);
}

/* A first click puts the largest amounts on top, since those are what one looks for. */
static void on_heading_clicked(SlTable *self, guint column) {
  SlColumnKind kind = self->rows->columns[column].kind;

  sort_by_position(self, column,
                   (int)column == self->query.column
                       ? !self->query.descending
                       : kind > SL_COLUMN_ID && kind != SL_COLUMN_DATE);
  sl_grid_reveal(self->grid, 0);
}

/* While a worker makes the next view, the one on show may have rows that the owner no longer has.
 */
static void emit_row(SlTable *self, guint signal, guint row) {
  if (row < self->rows->n_rows)
    g_signal_emit(self, signals[signal], 0, row);
}

static void on_selected(SlTable *self, guint position) {
  self->selected_row = self->view->order[position];
  emit_row(self, ROW_SELECTED, self->selected_row);
}

static void on_activated(SlTable *self, guint position) {
  emit_row(self, ROW_ACTIVATED, self->view->order[position]);
}

/* Copying and export */

static void copy_cell(GtkWidget *widget, const char *action, GVariant *parameter) {
  SlTable *self = SL_TABLE(widget);
  int position = sl_grid_get_selected(self->grid);

  if (position == SL_NONE)
    return;
  g_autofree char *text = sl_table_rows_dup_text(self->view->rows, self->view->order[position],
                                                 sl_grid_get_clicked_column(self->grid));

  sl_copy_text(widget, text);
}

static void copy_row(GtkWidget *widget, const char *action, GVariant *parameter) {
  SlTable *self = SL_TABLE(widget);
  int position = sl_grid_get_selected(self->grid);

  if (position == SL_NONE)
    return;
  g_autofree char *text = sl_table_view_dup_csv(self->view, position, 1, '\t');

  sl_copy_text(widget, text);
}

typedef struct {
  SlTableView *view;
  GFile *file; /* NULL to give the text */
} Export;

static void free_export(gpointer data) {
  Export *export = data;

  sl_table_view_unref(export->view);
  g_clear_object(&export->file);
  g_free(export);
}

static void export_in_thread(GTask *task, gpointer source, gpointer data,
                             GCancellable *cancellable) {
  Export *export = data;
  GError *error = NULL;

  if (!export->file)
    g_task_return_pointer(task, sl_table_view_dup_csv(export->view, 0, export->view->n, '\t'),
                          g_free);
  else if (sl_table_view_save_csv(export->view, export->file, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

/* The task has no source object, as a widget must not lose its last reference on a worker. */
void sl_table_export_async(SlTable *self, GFile *file, GAsyncReadyCallback callback,
                           gpointer data) {
  g_autoptr(GTask) task = g_task_new(NULL, NULL, callback, data);
  Export *export = g_new(Export, 1);

  *export = (Export){sl_table_view_ref(self->view), file ? g_object_ref(file) : NULL};
  g_task_set_task_data(task, export, free_export);
  g_task_run_in_thread(task, export_in_thread);
}

gboolean sl_table_export_finish(SlTable *self, GAsyncResult *result, GError **error) {
  return g_task_propagate_boolean(G_TASK(result), error);
}

static void on_text_made(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GtkWidget) table = data;
  g_autofree char *text = g_task_propagate_pointer(G_TASK(result), NULL);

  sl_copy_text(table, text);
}

static void copy_all(GtkWidget *widget, const char *action, GVariant *parameter) {
  sl_table_export_async(SL_TABLE(widget), NULL, on_text_made, g_object_ref(widget));
}

static void on_exported(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GtkWidget) table = data;
  g_autoptr(GError) error = NULL;

  if (sl_table_export_finish(SL_TABLE(table), result, &error))
    sl_toast(table, "%s", _("The table was exported"));
  else
    sl_toast(table, _("The table was not exported: %s"), error->message);
}

static void on_file_chosen(GtkWidget *table, GFile *file, gpointer data) {
  sl_table_export_async(SL_TABLE(table), file, on_exported, g_object_ref(table));
}

static void export(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_autofree char *name = g_strconcat(SL_TABLE(widget)->label, ".csv", NULL);

  sl_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SAVE, _("Export Table"), name, on_file_chosen,
                 NULL);
}

/* Construction */

static void dispose(GObject *object) {
  SlTable *self = SL_TABLE(object);

  g_cancellable_cancel(self->refreshing);
  g_clear_object(&self->refreshing);
  if (self->grid)
    gtk_widget_unparent(GTK_WIDGET(g_steal_pointer(&self->grid)));
  G_OBJECT_CLASS(sl_table_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  SlTable *self = SL_TABLE(object);

  sl_table_view_unref(self->view);
  sl_table_rows_unref(self->rows);
  g_free(self->query.filter);
  g_free(self->label);
  g_free(self->empty_text);
  G_OBJECT_CLASS(sl_table_parent_class)->finalize(object);
}

static gboolean grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(SL_TABLE(widget)->grid));
}

static gboolean focus(GtkWidget *widget, GtkDirectionType direction) {
  return gtk_widget_child_focus(GTK_WIDGET(SL_TABLE(widget)->grid), direction);
}

static void sl_table_class_init(SlTableClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  widget_class->grab_focus = grab_focus;
  widget_class->focus = focus;
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_install_action(widget_class, "table.copy-cell", NULL, copy_cell);
  gtk_widget_class_install_action(widget_class, "table.copy-row", NULL, copy_row);
  gtk_widget_class_install_action(widget_class, "table.copy-all", NULL, copy_all);
  gtk_widget_class_install_action(widget_class, "table.export", NULL, export);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "table.copy-row",
                                      NULL);
  signals[ROW_SELECTED] = g_signal_new("row-selected", SL_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                       NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[ROW_ACTIVATED] = g_signal_new("row-activated", SL_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                        NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[SHOWN_CHANGED] = g_signal_new("shown-changed", SL_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                        NULL, NULL, G_TYPE_NONE, 0);
}

static void sl_table_init(SlTable *self) {
  self->query.column = self->selected_row = SL_NONE;
  self->empty_text = g_strdup("");
}

static SlGridColumn to_grid_column(const SlTableColumn *column) {
  static const guint usual_chars[] = {
      [SL_COLUMN_TEXT] = 14,        [SL_COLUMN_ID] = 5,          [SL_COLUMN_COUNT] = 8,
      [SL_COLUMN_DURATION] = 9,     [SL_COLUMN_DURATION_NS] = 9, [SL_COLUMN_BYTES] = 8,
      [SL_COLUMN_PERMILLE] = 5,     [SL_COLUMN_DATE] = 17,       [SL_COLUMN_DURATION_CHANGE] = 10,
      [SL_COLUMN_BYTES_CHANGE] = 9, [SL_COLUMN_COST] = 9,
  };

  return (SlGridColumn){
      .title = _(column->title),
      .tooltip = column->tooltip ? _(column->tooltip) : NULL,
      .width_chars = column->width_chars ? column->width_chars : usual_chars[column->kind],
      .expands = (column->flags & SL_COLUMN_EXPANDS) != 0,
      .numeric = column->kind != SL_COLUMN_TEXT,
  };
}

static GMenuModel *new_menu(void) {
  GMenu *menu = g_menu_new();

  g_menu_append(menu, _("_Copy Cell"), "table.copy-cell");
  g_menu_append(menu, _("Copy _Row"), "table.copy-row");
  g_menu_append(menu, _("Copy _Table"), "table.copy-all");
  g_menu_append(menu, _("_Export as CSV…"), "table.export");
  return G_MENU_MODEL(menu);
}

GtkWidget *sl_table_new(const char *label, const SlTableColumn *columns, guint n_columns,
                        const SlTableFuncs *funcs) {
  SlTable *self = g_object_new(SL_TYPE_TABLE, "hexpand", TRUE, "vexpand", TRUE, NULL);
  g_autofree SlGridColumn *grid_columns = g_new(SlGridColumn, n_columns);
  g_autoptr(GMenuModel) menu = new_menu();

  for (guint i = 0; i < n_columns; i++)
    grid_columns[i] = to_grid_column(&columns[i]);
  self->label = g_strdup(label);
  self->rows = sl_table_rows_new(&(SlTableRows){(SlTableColumn *)columns, n_columns, 0, funcs});
  self->grid = sl_grid_new(SL_GRID_TABLE, label, grid_columns, n_columns, describe, self);
  sl_grid_set_menu(self->grid, menu);
  gtk_widget_set_parent(GTK_WIDGET(self->grid), GTK_WIDGET(self));
  g_signal_connect_swapped(self->grid, "selected", G_CALLBACK(on_selected), self);
  g_signal_connect_swapped(self->grid, "activated", G_CALLBACK(on_activated), self);
  g_signal_connect_swapped(self->grid, "heading-clicked", G_CALLBACK(on_heading_clicked), self);
  refresh(self);
  return GTK_WIDGET(self);
}

void sl_table_set_rows(SlTable *self, guint n_rows, gpointer data, GDestroyNotify free_data) {
  SlTableRows *old = self->rows;

  self->rows = sl_table_rows_new(
      &(SlTableRows){old->columns, old->n_columns, n_rows, old->funcs, data, free_data});
  sl_table_rows_unref(old);
  refresh(self);
}

void sl_table_hide_empty_columns(SlTable *self) {
  self->query.finds_empty = TRUE;
}

void sl_table_sort_by(SlTable *self, int column, gboolean descending) {
  int position = SL_NONE;

  for (guint i = 0; i < self->rows->n_columns; i++)
    if (self->rows->columns[i].id == column)
      position = i;
  sort_by_position(self, position, descending);
}

void sl_table_set_filter(SlTable *self, const char *text) {
  if (text && !*text)
    text = NULL;
  if (g_strcmp0(text, self->query.filter) == 0)
    return;
  g_free(self->query.filter);
  self->query.filter = g_strdup(text);
  refresh(self);
}

void sl_table_select_row(SlTable *self, int row) {
  self->reveal_selected = TRUE;
  sl_table_mark_row(self, row);
}

void sl_table_mark_row(SlTable *self, int row) {
  self->selected_row = row;
  show_selection(self);
}

int sl_table_get_selected_row(SlTable *self) {
  return self->selected_row;
}

void sl_table_set_empty_text(SlTable *self, const char *text) {
  g_free(self->empty_text);
  self->empty_text = g_strdup(text);
  show_empty_text(self);
}

guint sl_table_get_n_shown(SlTable *self) {
  return self->view->n;
}

guint sl_table_get_shown_row(SlTable *self, guint position) {
  g_return_val_if_fail(position < self->view->n, 0);
  return self->view->order[position];
}
