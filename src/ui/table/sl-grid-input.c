#include "ui/table/sl-grid-private.h"

#include "base/sl-basics.h"
#include "ui/table/sl-grid-row.h"

#include <math.h>

#define SIDEWAYS_STEP 120
#define NARROWEST_COLUMN 40

/* Keyboard */

static GtkWidget *find_row(SlGrid *self, int position) {
  for (guint i = 0; i < self->rows->len && position != SL_NONE; i++)
    if (sl_grid_row_get_position(self->rows->pdata[i]) == (guint)position)
      return self->rows->pdata[i];
  return NULL;
}

static gboolean focus_row(GtkWidget *row) {
  return row && gtk_widget_grab_focus(gtk_widget_get_parent(row));
}

void sl_grid_move_to(SlGrid *self, guint position) {
  if (position >= self->layout.n_rows)
    return;
  gtk_widget_activate_action(self->list, "list.scroll-to-item", "u", position);
  gtk_single_selection_set_selected(self->selection, position);
  focus_row(find_row(self, position));
}

static gboolean grab_focus(GtkWidget *widget) {
  SlGrid *self = SL_GRID(widget);
  GtkWidget *row = find_row(self, sl_grid_get_selected(self));

  /* Focusing a row scrolls to it, so a selected row that is out of view is passed over. */
  if (!row || !sl_grid_is_in_view(self, sl_grid_get_selected(self)))
    row = find_row(self, ceil(gtk_adjustment_get_value(sl_grid_get_vadjustment(self)) /
                              MAX(self->layout.row_height, 1)));
  return focus_row(row) || (self->kind == SL_GRID_TABLE && !gtk_widget_get_focus_child(widget) &&
                            gtk_widget_grab_focus(self->headings[0]));
}

/* Tab stops once at the headings and once at the rows; GTK would stop at every row. */
static gboolean focus(GtkWidget *widget, GtkDirectionType direction) {
  SlGrid *self = SL_GRID(widget);
  GtkWidget *child = gtk_widget_get_focus_child(widget);
  gboolean in_rows = child == self->scroller, sortable = self->kind == SL_GRID_TABLE;

  if (child && child == self->menu)
    return gtk_widget_child_focus(child, direction);
  if (direction == GTK_DIR_TAB_FORWARD)
    return !child && sortable ? gtk_widget_grab_focus(self->headings[0])
                              : !in_rows && grab_focus(widget);
  if (direction == GTK_DIR_TAB_BACKWARD)
    return (!child && grab_focus(widget)) ||
           ((!child || in_rows) && sortable && gtk_widget_grab_focus(self->headings[0]));
  return GTK_WIDGET_CLASS(g_type_class_peek(GTK_TYPE_WIDGET))->focus(widget, direction);
}

static void show_menu(SlGrid *self, double x, double y) {
  if (!self->menu)
    return;
  gtk_popover_set_pointing_to(GTK_POPOVER(self->menu), &(GdkRectangle){x, y, 1, 1});
  gtk_popover_popup(GTK_POPOVER(self->menu));
}

static void show_menu_at_selection(SlGrid *self) {
  GtkWidget *row = find_row(self, sl_grid_get_selected(self));
  double x, y = 0;

  if (row)
    gtk_widget_translate_coordinates(row, GTK_WIDGET(self), 0, self->layout.row_height, &x, &y);
  show_menu(self, NARROWEST_COLUMN, CLAMP(y, 0, gtk_widget_get_height(GTK_WIDGET(self))));
}

/* The arrows move from the selected row, which another view may have set, not the focused one. */
static gboolean on_key_pressed(SlGrid *self, guint key, guint code, GdkModifierType state) {
  GdkModifierType modifiers = state & gtk_accelerator_get_default_mod_mask();
  int selected = sl_grid_get_selected(self);

  if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && modifiers == GDK_SHIFT_MASK)) {
    show_menu_at_selection(self);
    return GDK_EVENT_STOP;
  }
  if (!modifiers && (key == GDK_KEY_Left || key == GDK_KEY_Right)) {
    gtk_adjustment_set_value(sl_grid_get_hadjustment(self),
                             gtk_adjustment_get_value(sl_grid_get_hadjustment(self)) +
                                 (key == GDK_KEY_Left ? -SIDEWAYS_STEP : SIDEWAYS_STEP));
    return GDK_EVENT_STOP;
  }
  if (modifiers || (key != GDK_KEY_Up && key != GDK_KEY_Down))
    return GDK_EVENT_PROPAGATE;
  sl_grid_move_to(self, key == GDK_KEY_Down ? selected + 1 : MAX(selected - 1, 0));
  return GDK_EVENT_STOP;
}

/* Pointer */

typedef struct {
  guint position, column;
  double x; /* within the cell */
  SlCell cell;
} Hit;

static gboolean hit_cell(SlGrid *self, double x, double y, Hit *hit) {
  GtkWidget *row = gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT);

  if (!self->layout.pins_first || x >= self->layout.slots[0].width)
    x += self->layout.scrolled;
  int column = sl_grid_layout_find_column(&self->layout, x);

  if (!SL_IS_GRID_ROW(row) || column == SL_NONE)
    return FALSE;
  *hit =
      (Hit){sl_grid_row_get_position(SL_GRID_ROW(row)), column, x - self->layout.slots[column].x};
  if (hit->position >= self->layout.n_rows)
    return FALSE;
  self->layout.describe(self->layout.owner, hit->position, column, &hit->cell);
  return TRUE;
}

static void on_pressed(SlGrid *self, int n_presses, double x, double y, GtkGesture *gesture) {
  GdkEvent *event = gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(gesture));
  Hit hit;

  if (!hit_cell(self, x, y, &hit))
    return;
  self->clicked_column = hit.column;
  if (gdk_event_triggers_context_menu(event)) {
    gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
    sl_grid_move_to(self, hit.position);
    show_menu(self, x, y);
  } else if (sl_cell_expander_contains(&hit.cell, hit.x)) {
    gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
    g_signal_emit_by_name(self, "expander-clicked", hit.position);
  }
  sl_cell_clear(&hit.cell);
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                              GtkTooltip *tooltip) {
  SlGrid *self = SL_GRID(widget);
  Hit hit;

  if (by_keyboard || !hit_cell(self, x, y, &hit))
    return FALSE;
  g_autofree char *words = sl_cell_dup_words(&hit.cell);
  gboolean may_be_cut =
      g_utf8_strlen(words, -1) > self->layout.slots[hit.column].column.width_chars;

  sl_cell_clear(&hit.cell);
  gtk_tooltip_set_text(tooltip, words);
  return may_be_cut;
}

static int find_edge(SlGrid *self, double x, double y) {
  if (y >= self->heading_height)
    return SL_NONE;
  return sl_grid_layout_find_edge(&self->layout,
                                  x + gtk_adjustment_get_value(sl_grid_get_hadjustment(self)));
}

static void on_motion(SlGrid *self, double x, double y) {
  gboolean at_edge = find_edge(self, x, y) != SL_NONE;

  if (at_edge != (gtk_widget_get_cursor(GTK_WIDGET(self)) != NULL))
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), at_edge ? "col-resize" : NULL);
}

static void on_drag_begin(SlGrid *self, double x, double y, GtkGesture *gesture) {
  self->dragged_column = find_edge(self, x, y);
  if (self->dragged_column == SL_NONE) {
    gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_DENIED);
    return;
  }
  gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  self->width_before_drag = self->layout.slots[self->dragged_column].width;
}

static void on_drag_update(SlGrid *self, double dx, double dy) {
  if (self->dragged_column == SL_NONE)
    return;
  self->layout.slots[self->dragged_column].chosen_width =
      MAX(self->width_before_drag + dx, NARROWEST_COLUMN);
  sl_grid_remeasure(self);
}

static gpointer add_controller(gpointer widget, gpointer controller) {
  gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller(widget, controller);
  return controller;
}

void sl_grid_add_controllers(SlGrid *self) {
  GtkGestureSingle *click = add_controller(self, gtk_gesture_click_new());
  GtkGesture *drag = add_controller(self, gtk_gesture_drag_new());

  gtk_gesture_single_set_button(click, 0);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(add_controller(self, gtk_event_controller_motion_new()), "motion",
                           G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(add_controller(self->list, gtk_event_controller_key_new()),
                           "key-pressed", G_CALLBACK(on_key_pressed), self);
}

void sl_grid_class_take_input(GtkWidgetClass *widget_class) {
  widget_class->focus = focus;
  widget_class->grab_focus = grab_focus;
  widget_class->query_tooltip = query_tooltip;
}
