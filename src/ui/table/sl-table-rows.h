#pragma once

#include "ui/table/sl-table-data.h"

/* A table's data with the means to read it. Immutable, and counted atomically. */
typedef struct {
  SlTableColumn *columns;
  guint n_columns, n_rows;
  const SlTableFuncs *funcs;
  gpointer data;
  GDestroyNotify free_data;
} SlTableRows;

/* Copies the model and its columns, and takes its data. */
SlTableRows *sl_table_rows_new(const SlTableRows *model);
SlTableRows *sl_table_rows_ref(SlTableRows *self);
void sl_table_rows_unref(SlTableRows *self);

char *sl_column_dup_figure(SlColumnKind kind, gint64 value);

/* The other kinds are rounded, so their length has a limit. */
static inline gboolean sl_column_shows_every_digit(SlColumnKind kind) {
  return kind == SL_COLUMN_ID || kind == SL_COLUMN_COUNT;
}

/* Columns are given by position here. An unknown number is SL_UNKNOWN_CHANGE, whatever its kind. */
gint64 sl_table_rows_get_number(const SlTableRows *self, guint row, guint column);
char *sl_table_rows_dup_text(const SlTableRows *self, guint row, guint column); /* as shown */

typedef struct {
  int column; /* position, or SL_NONE */
  gboolean descending;
  char *filter; /* or NULL */
  gboolean finds_empty;
} SlTableQuery;

/* The rows that a query keeps, in its order. Immutable, and counted atomically. */
typedef struct {
  SlTableRows *rows;
  guint *order;
  guint n;
  gint64 *largest; /* by column, for those that have bars or show every digit */
  gboolean *empty; /* by column, if the query asked; the filter does not count */
} SlTableView;

/* Blocks for as long as a sort takes. NULL if cancelled. */
SlTableView *sl_table_view_new(SlTableRows *rows, const SlTableQuery *query,
                               GCancellable *cancellable);
SlTableView *sl_table_view_ref(SlTableView *self);
void sl_table_view_unref(SlTableView *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlTableView, sl_table_view_unref)

/* The row's position, or SL_NONE. */
int sl_table_view_find(const SlTableView *self, int row);
