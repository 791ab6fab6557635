#include "ui/table/sl-grid-private.h"

#include "base/sl-basics.h"
#include "ui/table/sl-grid-row.h"

#define ROW_PADDING 4

G_DEFINE_FINAL_TYPE(SlGrid, sl_grid, GTK_TYPE_WIDGET)

enum {
  SELECTED,
  ACTIVATED,
  EXPANDER_CLICKED,
  HEADING_CLICKED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

static void for_each_row(SlGrid *self, void (*func)(GtkWidget *row)) {
  for (guint i = 0; i < self->rows->len; i++)
    func(self->rows->pdata[i]);
}

/* Size */

static int get_natural_size(GtkWidget *widget, GtkOrientation orientation) {
  int size;

  gtk_widget_measure(widget, orientation, -1, NULL, &size, NULL, NULL);
  return size;
}

static void measure_columns(SlGrid *self) {
  g_autoptr(PangoLayout) digit = gtk_widget_create_pango_layout(GTK_WIDGET(self), "0");
  int digit_width, text_height;

  pango_layout_get_pixel_size(digit, &digit_width, &text_height);
  self->layout.row_height = text_height + 2 * ROW_PADDING;
  self->heading_height = 0;
  for (guint i = 0; i < self->layout.n_slots; i++) {
    SlGridSlot *slot = &self->layout.slots[i];
    int cell_width = slot->column.width_chars * digit_width + 2 * SL_CELL_PADDING;
    int heading_width = get_natural_size(self->headings[i], GTK_ORIENTATION_HORIZONTAL);
    int heading_height = get_natural_size(self->headings[i], GTK_ORIENTATION_VERTICAL);

    slot->least_width = MAX(cell_width, heading_width);
    self->heading_height = MAX(self->heading_height, heading_height);
  }
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline, int *natural_baseline) {
  SlGrid *self = SL_GRID(widget);

  measure_columns(self);
  gtk_widget_measure(self->scroller, orientation, -1, minimum, NULL, NULL, NULL);
  if (orientation == GTK_ORIENTATION_VERTICAL)
    *minimum += self->heading_height + 1;
  /* Hidden columns count too, so that what is beside the grid stays put as they come and go. */
  for (guint i = 0; i < self->layout.n_slots && orientation == GTK_ORIENTATION_HORIZONTAL; i++)
    *natural += self->layout.slots[i].least_width;
  *natural = MAX(*natural, *minimum);
}

static void place(GtkWidget *child, int x, int y, int width, int height) {
  int least_width, least_height;

  if (!gtk_widget_should_layout(child))
    return;
  gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &least_width, NULL, NULL, NULL);
  width = MAX(width, least_width);
  gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, width, &least_height, NULL, NULL, NULL);
  gtk_widget_size_allocate(child, &(GtkAllocation){x, y, width, MAX(height, least_height)}, -1);
}

gboolean sl_grid_is_in_view(SlGrid *self, int position) {
  GtkAdjustment *adjustment = sl_grid_get_vadjustment(self);
  double top = (double)position * self->layout.row_height - gtk_adjustment_get_value(adjustment);

  return top >= 0 && top + self->layout.row_height <= gtk_adjustment_get_page_size(adjustment);
}

static gboolean reveal_now(gpointer data) {
  SlGrid *self = data;
  GtkAdjustment *adjustment = sl_grid_get_vadjustment(self);
  double height = self->layout.row_height;
  int n_rows_above = gtk_adjustment_get_page_size(adjustment) / height / 2;

  if (!sl_grid_is_in_view(self, self->row_to_reveal))
    gtk_adjustment_set_value(adjustment, (self->row_to_reveal - n_rows_above) * height);
  self->row_to_reveal = SL_NONE;
  self->reveal_idle = 0;
  return G_SOURCE_REMOVE;
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  SlGrid *self = SL_GRID(widget);
  int top = self->heading_height + 1;

  gboolean moved = sl_grid_layout_place(&self->layout, width);

  place(self->scroller, 0, top, width, height - top);

  int scrolled = gtk_adjustment_get_value(sl_grid_get_hadjustment(self));

  if (moved || scrolled != self->layout.scrolled)
    for_each_row(self, gtk_widget_queue_draw);
  self->layout.scrolled = scrolled;
  place(self->empty_label, 0, top, width, height - top);
  place(self->rule, 0, top - 1, width, 1);
  for (guint i = 0; i < self->layout.n_slots; i++)
    place(self->headings[i],
          i == 0 && self->layout.pins_first ? 0 : self->layout.slots[i].x - scrolled, 0,
          self->layout.slots[i].width, self->heading_height);
  if (self->menu)
    gtk_popover_present(GTK_POPOVER(self->menu));

  /* Only now does the list know its length, and it must not be scrolled during layout. */
  if (self->row_to_reveal != SL_NONE && !self->reveal_idle)
    self->reveal_idle = g_idle_add_full(G_PRIORITY_HIGH, reveal_now, self, NULL);
}

void sl_grid_remeasure(SlGrid *self) {
  for_each_row(self, gtk_widget_queue_resize);
  gtk_widget_queue_resize(GTK_WIDGET(self));
}

/* The list and the headings */

static void on_setup(SlGrid *self, GtkListItem *item) {
  GtkWidget *row = sl_grid_row_new(&self->layout, item);

  g_ptr_array_add(self->rows, row);
  g_object_set_data(G_OBJECT(item), "row", row);
  gtk_list_item_set_child(item, row);
}

static void on_teardown(SlGrid *self, GtkListItem *item) {
  g_ptr_array_remove_fast(self->rows, g_object_get_data(G_OBJECT(item), "row"));
}

static void on_selected(SlGrid *self) {
  int position = sl_grid_get_selected(self);

  if (!self->selecting && position != SL_NONE)
    g_signal_emit(self, signals[SELECTED], 0, position);
}

static void on_activate(SlGrid *self, guint position) {
  g_signal_emit(self, signals[ACTIVATED], 0, position);
}

static void on_heading_clicked(SlGrid *self, GtkWidget *heading) {
  for (guint i = 0; i < self->layout.n_slots; i++)
    if (self->headings[i] == heading)
      g_signal_emit(self, signals[HEADING_CLICKED], 0, i);
}

static GtkWidget *new_heading(SlGrid *self, const SlGridColumn *column) {
  GtkWidget *label = gtk_label_new(column->title), *heading = label;

  gtk_label_set_xalign(GTK_LABEL(label), column->numeric);
  gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
  if (self->kind == SL_GRID_TABLE) {
    heading = g_object_new(GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "focus-on-click",
                           FALSE, "accessible-role", GTK_ACCESSIBLE_ROLE_COLUMN_HEADER, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(heading), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   column->title, -1);
    g_signal_connect_swapped(heading, "clicked", G_CALLBACK(on_heading_clicked), self);
  }
  gtk_widget_add_css_class(heading, "column-heading");
  gtk_widget_set_tooltip_text(heading, column->tooltip);
  gtk_widget_set_parent(heading, GTK_WIDGET(self));
  return heading;
}

static void add_list(SlGrid *self) {
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();

  g_signal_connect_object(factory, "setup", G_CALLBACK(on_setup), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(factory, "teardown", G_CALLBACK(on_teardown), self, G_CONNECT_SWAPPED);
  self->positions = sl_positions_new();
  self->selection = g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "can-unselect",
                                 TRUE, "model", self->positions, NULL);
  g_signal_connect_swapped(self->selection, "notify::selected", G_CALLBACK(on_selected), self);
  self->list = gtk_list_view_new(GTK_SELECTION_MODEL(g_object_ref(self->selection)), factory);
  g_signal_connect_swapped(self->list, "activate", G_CALLBACK(on_activate), self);
  self->scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->list, NULL);
  gtk_widget_set_parent(self->scroller, GTK_WIDGET(self));
  g_signal_connect_object(sl_grid_get_hadjustment(self), "value-changed",
                          G_CALLBACK(gtk_widget_queue_allocate), self, G_CONNECT_SWAPPED);
}

static void dispose(GObject *object) {
  SlGrid *self = SL_GRID(object);
  GtkWidget *child;

  self->selecting = TRUE;
  g_clear_handle_id(&self->reveal_idle, g_source_remove);
  while ((child = gtk_widget_get_first_child(GTK_WIDGET(self))))
    gtk_widget_unparent(child);
  g_clear_object(&self->selection);
  g_clear_object(&self->positions);
  G_OBJECT_CLASS(sl_grid_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  SlGrid *self = SL_GRID(object);

  g_ptr_array_unref(self->rows);
  g_free(self->headings);
  g_free(self->layout.slots);
  G_OBJECT_CLASS(sl_grid_parent_class)->finalize(object);
}

static void sl_grid_class_init(SlGridClass *klass) {
  static const char *const names[] = {"selected", "activated", "expander-clicked",
                                      "heading-clicked"};
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  widget_class->measure = measure;
  widget_class->size_allocate = size_allocate;
  sl_grid_class_take_input(widget_class);
  gtk_widget_class_set_css_name(widget_class, "datagrid");
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new(names[i], SL_TYPE_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void sl_grid_init(SlGrid *self) {
  self->rows = g_ptr_array_new();
  self->row_to_reveal = self->dragged_column = SL_NONE;
}

SlGrid *sl_grid_new(SlGridKind kind, const char *label, const SlGridColumn *columns,
                    guint n_columns, SlDescribeFunc describe, gpointer owner) {
  SlGrid *self = g_object_new(
      SL_TYPE_GRID, "overflow", GTK_OVERFLOW_HIDDEN, "has-tooltip", TRUE, "hexpand", TRUE,
      "vexpand", TRUE, "accessible-role",
      kind == SL_GRID_TREE ? GTK_ACCESSIBLE_ROLE_TREE_GRID : GTK_ACCESSIBLE_ROLE_GRID, NULL);

  self->kind = kind;
  self->layout = (SlGridLayout){g_new0(SlGridSlot, n_columns), n_columns, .describe = describe,
                                .owner = owner};
  self->headings = g_new(GtkWidget *, n_columns);
  for (guint i = 0; i < n_columns; i++) {
    self->layout.slots[i].column = columns[i];
    self->headings[i] = new_heading(self, &columns[i]);
  }
  /* A table's first column names its row, and stays in view over the others. */
  self->layout.pins_first = kind == SL_GRID_TABLE && !columns[0].expands;
  if (self->layout.pins_first) {
    gtk_widget_add_css_class(self->headings[0], "pinned");
    gtk_widget_insert_before(self->headings[0], GTK_WIDGET(self), NULL);
  }
  self->rule = gtk_separator_new(GTK_ORIENTATION_HORIZONTAL);
  gtk_widget_set_parent(self->rule, GTK_WIDGET(self));
  add_list(self);
  self->empty_label = g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "justify", GTK_JUSTIFY_CENTER,
                                   "can-target", FALSE, NULL);
  gtk_widget_add_css_class(self->empty_label, "dim-label");
  gtk_widget_set_parent(self->empty_label, GTK_WIDGET(self));
  sl_grid_add_controllers(self);

  /* Figures and trees read from left to right in every language. */
  gtk_widget_set_direction(self->list, GTK_TEXT_DIR_LTR);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  return self;
}

void sl_grid_set_n_rows(SlGrid *self, guint n_rows) {
  self->layout.n_rows = n_rows;
  self->selecting = TRUE;
  sl_positions_set_length(self->positions, n_rows);
  self->selecting = FALSE;
  gtk_widget_set_visible(self->empty_label, n_rows == 0);
  for_each_row(self, gtk_widget_queue_draw);
}

void sl_grid_set_column_visible(SlGrid *self, guint column, gboolean visible) {
  if (self->layout.slots[column].hidden == !visible)
    return;
  self->layout.slots[column].hidden = !visible;
  gtk_widget_set_visible(self->headings[column], visible);
  sl_grid_remeasure(self);
}

void sl_grid_widen_column(SlGrid *self, guint column, guint width_chars) {
  if (width_chars <= self->layout.slots[column].column.width_chars)
    return;
  self->layout.slots[column].column.width_chars = width_chars;
  sl_grid_remeasure(self);
}

void sl_grid_set_empty_text(SlGrid *self, const char *text) {
  gtk_label_set_text(GTK_LABEL(self->empty_label), text);
}

void sl_grid_set_menu(SlGrid *self, GMenuModel *menu) {
  g_return_if_fail(!self->menu);
  self->menu = gtk_popover_menu_new_from_model(menu);
  gtk_popover_set_has_arrow(GTK_POPOVER(self->menu), FALSE);
  gtk_widget_set_halign(self->menu, GTK_ALIGN_START);
  gtk_widget_set_parent(self->menu, GTK_WIDGET(self));
}

void sl_grid_show_order(SlGrid *self, int column, gboolean descending) {
  GtkAccessibleSort order =
      descending ? GTK_ACCESSIBLE_SORT_DESCENDING : GTK_ACCESSIBLE_SORT_ASCENDING;

  for (guint i = 0; i < self->layout.n_slots; i++) {
    GtkButton *heading = GTK_BUTTON(self->headings[i]);
    const char *title = self->layout.slots[i].column.title;
    g_autofree char *marked = g_strconcat(title, descending ? " ↓" : " ↑", NULL);
    gboolean sorted = (int)i == column;

    gtk_label_set_text(GTK_LABEL(gtk_button_get_child(heading)), sorted ? marked : title);
    gtk_accessible_update_property(GTK_ACCESSIBLE(heading), GTK_ACCESSIBLE_PROPERTY_SORT,
                                   sorted ? order : GTK_ACCESSIBLE_SORT_NONE, -1);
  }
  sl_grid_remeasure(self);
}

void sl_grid_select(SlGrid *self, int position) {
  self->selecting = TRUE;
  gtk_single_selection_set_selected(self->selection, position == SL_NONE ? GTK_INVALID_LIST_POSITION
                                                                         : position + 0u);
  self->selecting = FALSE;
}

int sl_grid_get_selected(SlGrid *self) {
  guint position = gtk_single_selection_get_selected(self->selection);

  return position == GTK_INVALID_LIST_POSITION ? SL_NONE : (int)position;
}

void sl_grid_reveal(SlGrid *self, guint position) {
  self->row_to_reveal = position;
  g_clear_handle_id(&self->reveal_idle, g_source_remove);
  gtk_widget_queue_allocate(GTK_WIDGET(self));
}

guint sl_grid_get_clicked_column(SlGrid *self) {
  return self->clicked_column;
}
