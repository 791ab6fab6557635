#pragma once

#include "ui/table/sl-grid-layout.h"

/* Column headings over a scrolling list of painted rows: what tables and the plan tree share. It
 * knows rows only by position.
 *
 * Signals, from the user's acts only:
 *   selected (guint position)
 *   activated (guint position)
 *   expander-clicked (guint position)
 *   heading-clicked (guint column) */
#define SL_TYPE_GRID (sl_grid_get_type())
G_DECLARE_FINAL_TYPE(SlGrid, sl_grid, SL, GRID, GtkWidget)

typedef enum {
  SL_GRID_TABLE, /* its headings are buttons */
  SL_GRID_TREE,
} SlGridKind;

/* label is its accessible name. owner must outlive it. */
SlGrid *sl_grid_new(SlGridKind kind, const char *label, const SlGridColumn *columns,
                    guint n_columns, SlDescribeFunc describe, gpointer owner);

/* Also describes the rows on show again. */
void sl_grid_set_n_rows(SlGrid *self, guint n_rows);
void sl_grid_set_column_visible(SlGrid *self, guint column, gboolean visible);
/* Never narrows it, so that columns stay put as a search drops rows. */
void sl_grid_widen_column(SlGrid *self, guint column, guint width_chars);
void sl_grid_set_empty_text(SlGrid *self, const char *text);
void sl_grid_set_menu(SlGrid *self, GMenuModel *menu);

/* Marks the heading that the rows are ordered by, or with SL_NONE no heading. */
void sl_grid_show_order(SlGrid *self, int column, gboolean descending);

/* position may be SL_NONE. */
void sl_grid_select(SlGrid *self, int position);
int sl_grid_get_selected(SlGrid *self);

/* Scrolls a row to the middle, unless it is on show. */
void sl_grid_reveal(SlGrid *self, guint position);

/* Selects and focuses a row as the arrow keys do, signal included. */
void sl_grid_move_to(SlGrid *self, guint position);

/* The column last clicked in. */
guint sl_grid_get_clicked_column(SlGrid *self);
