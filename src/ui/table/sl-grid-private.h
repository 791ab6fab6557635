#pragma once

#include "ui/table/sl-grid.h"
#include "ui/table/sl-positions.h"

struct _SlGrid {
  GtkWidget parent_instance;
  SlGridKind kind;
  SlGridLayout layout;
  GtkWidget **headings;
  GtkWidget *rule, *scroller, *list, *empty_label, *menu;
  SlPositions *positions;
  GtkSingleSelection *selection;
  GPtrArray *rows; /* the SlGridRow that the list keeps alive */
  int heading_height;
  gboolean selecting; /* the selection is changing, but not by the user's act */
  int row_to_reveal;
  guint reveal_idle;
  int dragged_column, width_before_drag;
  guint clicked_column;
};

static inline GtkAdjustment *sl_grid_get_hadjustment(SlGrid *self) {
  return gtk_scrolled_window_get_hadjustment(GTK_SCROLLED_WINDOW(self->scroller));
}

static inline GtkAdjustment *sl_grid_get_vadjustment(SlGrid *self) {
  return gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(self->scroller));
}

gboolean sl_grid_is_in_view(SlGrid *self, int position);
void sl_grid_remeasure(SlGrid *self);

/* In sl-grid-input.c: the keyboard and the pointer. */
void sl_grid_class_take_input(GtkWidgetClass *widget_class);
void sl_grid_add_controllers(SlGrid *self);
