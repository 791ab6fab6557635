#include "ui/graph/sl-diagram-view-private.h"

#include "base/sl-format.h"
#include "report/sl-save.h"
#include "ui/shell/sl-choose.h"
#include "ui/shell/sl-toast.h"
#include "ui/widgets/sl-widgets.h"

#include <glib/gi18n.h>
#include <math.h>

#define ZOOM_STEP 1.25
#define MOST_ZOOM 2.5
#define SCROLL_PIXELS 60
#define DOT_REACH 8

G_DEFINE_FINAL_TYPE(SlDiagramView, sl_diagram_view, GTK_TYPE_WIDGET)

enum {
  SELECTED,
  ACTIVATED,
  EXPANDER_CLICKED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

/* Zoom and position */

static double get_width(SlDiagramView *self) {
  return MAX(gtk_widget_get_width(GTK_WIDGET(self)), 1);
}

static double get_height(SlDiagramView *self) {
  return MAX(gtk_widget_get_height(GTK_WIDGET(self)), 1);
}

static double get_fitting_zoom(SlDiagramView *self) {
  return MIN(MIN(get_width(self) / self->diagram->width, get_height(self) / self->diagram->height),
             1);
}

/* What fits is centred. */
static double keep_inside(double start, double shown, double length) {
  return shown >= length ? (length - shown) / 2 : CLAMP(start, 0, length - shown);
}

static void move_to(SlDiagramView *self, double left, double top) {
  self->zoom = self->fitted ? get_fitting_zoom(self) : self->zoom;
  self->left = keep_inside(left, get_width(self) / self->zoom, self->diagram->width);
  self->top = keep_inside(top, get_height(self) / self->zoom, self->diagram->height);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* The diagram's point at x and y stays there. */
static void zoom_at(SlDiagramView *self, double zoom, double x, double y) {
  double point_x = self->left + x / self->zoom, point_y = self->top + y / self->zoom;

  self->fitted = zoom <= get_fitting_zoom(self);
  self->zoom = MIN(zoom, MOST_ZOOM);
  move_to(self, point_x - x / self->zoom, point_y - y / self->zoom);
}

void sl_diagram_view_locate(SlDiagramView *self, guint position, double *x, double *y) {
  *x = (sl_diagram_get_card(self->diagram, position)->x + SL_CARD_WIDTH / 2.0 - self->left) *
       self->zoom;
  *y = (sl_diagram_get_y(self->diagram, position) - self->top) * self->zoom;
}

static void reveal_selected(SlDiagramView *self) {
  double x, y;

  if (self->selected == SL_NONE)
    return;
  sl_diagram_view_locate(self, self->selected, &x, &y);

  double reach_x = MIN((SL_CARD_WIDTH / 2.0 + DOT_REACH) * self->zoom, get_width(self) / 2);
  double reach_y = MIN(2 * SL_STEP_HEIGHT * self->zoom, get_height(self) / 2);
  double wanted_x = self->holds_place ? self->place_x : x,
         wanted_y = self->holds_place ? self->place_y : y;

  move_to(self, self->left + (x - CLAMP(wanted_x, reach_x, get_width(self) - reach_x)) / self->zoom,
          self->top + (y - CLAMP(wanted_y, reach_y, get_height(self) - reach_y)) / self->zoom);
}

static void zoom_to(SlDiagramView *self, double zoom) {
  double x = get_width(self) / 2, y = get_height(self) / 2;

  if (self->selected != SL_NONE)
    sl_diagram_view_locate(self, self->selected, &x, &y);
  zoom_at(self, zoom, CLAMP(x, 0, get_width(self)), CLAMP(y, 0, get_height(self)));
}

static void on_zoom(GtkWidget *widget, const char *action, GVariant *parameter) {
  SlDiagramView *self = SL_DIAGRAM_VIEW(widget);

  zoom_to(self,
          g_str_equal(action, "graph.fit")
              ? 0
              : self->zoom * (g_str_equal(action, "graph.zoom-in") ? ZOOM_STEP : 1 / ZOOM_STEP));
}

/* Words */

static char *dup_words(SlDiagramView *self, guint position, gboolean of_card) {
  g_auto(SlCell) label = {0}, figure = {0};
  gint64 rows = of_card ? SL_UNKNOWN : self->diagram->steps[position].rows;

  self->describe(self->owner, position, of_card, &label, &figure);

  g_autofree char *words = sl_cell_dup_words(&label);
  GString *text = g_string_new(words);

  if (figure.text)
    g_string_append_printf(text, "\n%s", figure.text);
  if (sl_known(rows)) {
    g_string_append_c(text, '\n');
    g_string_append_printf(text, ngettext("%s row", "%s rows", rows), sl_format_count(rows).text);
  }
  return g_string_free(text, FALSE);
}

static int find_step(SlDiagramView *self, double x, double y) {
  return sl_diagram_find(self->diagram, self->left + x / self->zoom, self->top + y / self->zoom);
}

static gboolean is_on_map(SlDiagramView *self, double x, double y) {
  graphene_rect_t map;

  return sl_diagram_view_get_map(self, &map) &&
         graphene_rect_contains_point(&map, &GRAPHENE_POINT_INIT(x, y));
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                              GtkTooltip *tooltip) {
  SlDiagramView *self = SL_DIAGRAM_VIEW(widget);
  int step = by_keyboard || is_on_map(self, x, y) ? SL_NONE : find_step(self, x, y);

  if (step == SL_NONE)
    return FALSE;

  g_autofree char *words = dup_words(
      self, step,
      self->top + y / self->zoom < sl_diagram_get_card(self->diagram, step)->y + SL_CARD_HEADING);

  gtk_tooltip_set_text(tooltip, words);
  return TRUE;
}

/* Pointer and keys */

static gboolean is_on_buttons(SlDiagramView *self, double x, double y) {
  return gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT) != GTK_WIDGET(self);
}

static void on_released(SlDiagramView *self, int n_presses, double x, double y) {
  int step = is_on_map(self, x, y) || is_on_buttons(self, x, y) ? SL_NONE : find_step(self, x, y);
  gboolean readable = self->zoom >= SL_LEAST_READABLE_ZOOM;

  if (step == SL_NONE)
    return;

  gboolean folds =
      readable && self->diagram->steps[step].has_inputs &&
      hypot(self->left + x / self->zoom - sl_diagram_get_dot_x(self->diagram, step),
            self->top + y / self->zoom - sl_diagram_get_y(self->diagram, step)) <= DOT_REACH;

  g_signal_emit(self, signals[SELECTED], 0, step);
  if (folds && self->selected != SL_NONE)
    g_signal_emit(self, signals[EXPANDER_CLICKED], 0, self->selected);
  else if (n_presses == 2 && self->zoom < 0.9)
    zoom_at(self, 1, x, y);
  else if (n_presses == 2 && self->selected != SL_NONE)
    g_signal_emit(self, signals[ACTIVATED], 0, self->selected);
}

static void on_drag_update(SlDiagramView *self, double dx, double dy, GtkGestureDrag *drag) {
  graphene_rect_t map;
  double x, y;

  gtk_gesture_drag_get_start_point(drag, &x, &y);
  if (self->drags_map && sl_diagram_view_get_map(self, &map))
    move_to(self,
            (x + dx - map.origin.x) / map.size.width * self->diagram->width -
                get_width(self) / self->zoom / 2,
            (y + dy - map.origin.y) / map.size.height * self->diagram->height -
                get_height(self) / self->zoom / 2);
  else
    move_to(self, self->drag_left - dx / self->zoom, self->drag_top - dy / self->zoom);
  if (hypot(dx, dy) > DOT_REACH)
    gtk_gesture_set_state(GTK_GESTURE(drag), GTK_EVENT_SEQUENCE_CLAIMED);
}

static void on_drag_begin(SlDiagramView *self, double x, double y, GtkGestureDrag *drag) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->drags_map = is_on_map(self, x, y);
  self->drag_left = self->left;
  self->drag_top = self->top;
  on_drag_update(self, 0, 0, drag);
}

static void on_motion(SlDiagramView *self, double x, double y) {
  self->pointer_x = x;
  self->pointer_y = y;
}

static gboolean on_scroll(SlDiagramView *self, double dx, double dy,
                          GtkEventControllerScroll *scroll) {
  GdkModifierType state =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll));
  double pixels =
      gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL ? SCROLL_PIXELS : 1;

  if (state & GDK_CONTROL_MASK)
    zoom_at(self, self->zoom * pow(ZOOM_STEP, -dy * pixels / SCROLL_PIXELS), self->pointer_x,
            self->pointer_y);
  else if (state & GDK_SHIFT_MASK)
    move_to(self, self->left + (dx + dy) * pixels / self->zoom, self->top);
  else
    move_to(self, self->left + dx * pixels / self->zoom, self->top + dy * pixels / self->zoom);
  return GDK_EVENT_STOP;
}

static void on_pinch_begin(SlDiagramView *self) {
  self->pinch_zoom = self->zoom;
}

static void on_pinch(SlDiagramView *self, double scale, GtkGesture *pinch) {
  double x, y;

  if (gtk_gesture_get_bounding_box_center(pinch, &x, &y))
    zoom_at(self, self->pinch_zoom * scale, x, y);
}

/* The keys come close enough to read what they select. */
static gboolean on_arrow(GtkWidget *widget, GVariant *direction, gpointer unused) {
  SlDiagramView *self = SL_DIAGRAM_VIEW(widget);

  if (self->diagram->n_steps == 0)
    return GDK_EVENT_PROPAGATE;
  if (self->zoom < SL_LEAST_READABLE_ZOOM)
    zoom_to(self, 1);
  g_signal_emit(self, signals[SELECTED], 0,
                self->selected == SL_NONE ? 0
                                          : sl_diagram_move(self->diagram, self->selected,
                                                            g_variant_get_int32(direction)));
  return GDK_EVENT_STOP;
}

static gboolean on_signal_key(GtkWidget *widget, GVariant *signal, gpointer unused) {
  SlDiagramView *self = SL_DIAGRAM_VIEW(widget);

  if (self->selected != SL_NONE &&
      (g_variant_get_int32(signal) == ACTIVATED || self->diagram->steps[self->selected].has_inputs))
    g_signal_emit(self, signals[g_variant_get_int32(signal)], 0, self->selected);
  return GDK_EVENT_STOP;
}

/* Saving */

typedef struct {
  GFile *file;
  char *svg;
} Saving;

static void free_saving(gpointer data) {
  g_object_unref(((Saving *)data)->file);
  g_free(((Saving *)data)->svg);
  g_free(data);
}

static void save_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Saving *saving = data;
  GError *error = NULL;

  if (sl_save_data(saving->file, saving->svg, strlen(saving->svg), &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void on_saved(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GtkWidget) widget = data;
  g_autoptr(GError) error = NULL;

  if (g_task_propagate_boolean(G_TASK(result), &error))
    sl_toast(widget, "%s", _("The graph was saved"));
  else
    sl_toast(widget, _("The graph was not saved: %s"), error->message);
}

static void on_file_chosen(GtkWidget *widget, GFile *file, gpointer unused) {
  SlDiagramView *self = SL_DIAGRAM_VIEW(widget);
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_saved, g_object_ref(self));

  sl_painter_begin(self->painter, NULL);

  Saving saving = {g_object_ref(file),
                   sl_diagram_dup_svg(self->diagram, self->painter, self->describe, self->owner)};

  g_task_set_task_data(task, g_memdup2(&saving, sizeof saving), free_saving);
  g_task_run_in_thread(task, save_in_thread);
}

static void on_save(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_autofree char *name = g_strconcat(SL_DIAGRAM_VIEW(widget)->label, ".svg", NULL);

  sl_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SAVE, _("Save Graph as SVG"), name, on_file_chosen,
                 NULL);
}

/* The widget */

void sl_diagram_view_set_diagram(SlDiagramView *self, SlDiagram *diagram, gboolean keep_place) {
  self->holds_place = keep_place && self->selected != SL_NONE;
  if (self->holds_place)
    sl_diagram_view_locate(self, self->selected, &self->place_x, &self->place_y);
  sl_diagram_view_drop_drawings(self);
  sl_diagram_free(self->diagram);
  g_free(self->labels);
  self->diagram = diagram;
  self->labels = g_new0(GskRenderNode *, (gsize)diagram->n_steps * SL_N_LABEL_KINDS);
  self->selected = SL_NONE;
  self->fitted |= !keep_place;
  gtk_widget_set_visible(self->buttons, diagram->n_steps > 0);
  move_to(self, self->left, self->top);
}

void sl_diagram_view_select(SlDiagramView *self, int position) {
  g_autofree char *card =
      position == SL_NONE
          ? NULL
          : dup_words(self, sl_diagram_get_card(self->diagram, position)->last, TRUE);
  g_autofree char *step = position == SL_NONE ? NULL : dup_words(self, position, FALSE);
  g_autofree char *words = g_strjoin("\n", step, card, NULL);

  self->selected = position;
  reveal_selected(self);
  self->holds_place = FALSE;
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, words,
                                 -1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  SlDiagramView *self = SL_DIAGRAM_VIEW(widget);
  GtkRequisition size;

  if (gtk_widget_should_layout(self->buttons)) {
    gtk_widget_get_preferred_size(self->buttons, NULL, &size);
    gtk_widget_size_allocate(self->buttons,
                             &(GtkAllocation){width - size.width, 0, size.width, size.height}, -1);
  }
  move_to(self, self->left, self->top);
}

static void state_flags_changed(GtkWidget *widget, GtkStateFlags previous) {
  GTK_WIDGET_CLASS(sl_diagram_view_parent_class)->state_flags_changed(widget, previous);
  gtk_widget_queue_draw(widget);
}

static void dispose(GObject *object) {
  g_clear_pointer(&SL_DIAGRAM_VIEW(object)->buttons, gtk_widget_unparent);
  G_OBJECT_CLASS(sl_diagram_view_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  SlDiagramView *self = SL_DIAGRAM_VIEW(object);

  sl_diagram_view_drop_drawings(self);
  sl_diagram_free(self->diagram);
  sl_painter_free(self->painter);
  g_free(self->labels);
  g_free(self->label);
  G_OBJECT_CLASS(sl_diagram_view_parent_class)->finalize(object);
}

static void add_bindings(GtkWidgetClass *klass) {
  static const struct {
    guint key;
    const char *action;
  } keys[] = {
      {GDK_KEY_plus, "graph.zoom-in"},         {GDK_KEY_equal, "graph.zoom-in"},
      {GDK_KEY_KP_Add, "graph.zoom-in"},       {GDK_KEY_minus, "graph.zoom-out"},
      {GDK_KEY_KP_Subtract, "graph.zoom-out"}, {GDK_KEY_0, "graph.fit"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
    gtk_widget_class_add_binding_action(klass, keys[i].key, 0, keys[i].action, NULL);
  gtk_widget_class_add_binding_action(klass, GDK_KEY_s, GDK_CONTROL_MASK, "graph.save", NULL);
  gtk_widget_class_add_binding(klass, GDK_KEY_Up, 0, on_arrow, "i", GTK_DIR_UP);
  gtk_widget_class_add_binding(klass, GDK_KEY_Down, 0, on_arrow, "i", GTK_DIR_DOWN);
  gtk_widget_class_add_binding(klass, GDK_KEY_Left, 0, on_arrow, "i", GTK_DIR_LEFT);
  gtk_widget_class_add_binding(klass, GDK_KEY_Right, 0, on_arrow, "i", GTK_DIR_RIGHT);
  gtk_widget_class_add_binding(klass, GDK_KEY_Return, 0, on_signal_key, "i", ACTIVATED);
  gtk_widget_class_add_binding(klass, GDK_KEY_space, 0, on_signal_key, "i", EXPANDER_CLICKED);
}

static void sl_diagram_view_class_init(SlDiagramViewClass *klass) {
  static const char *const names[] = {"selected", "activated", "expander-clicked"};
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  widget_class->size_allocate = size_allocate;
  widget_class->snapshot = sl_diagram_view_snapshot;
  widget_class->query_tooltip = query_tooltip;
  widget_class->state_flags_changed = state_flags_changed;
  gtk_widget_class_set_css_name(widget_class, "diagram");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_TREE);
  gtk_widget_class_install_action(widget_class, "graph.zoom-in", NULL, on_zoom);
  gtk_widget_class_install_action(widget_class, "graph.zoom-out", NULL, on_zoom);
  gtk_widget_class_install_action(widget_class, "graph.fit", NULL, on_zoom);
  gtk_widget_class_install_action(widget_class, "graph.save", NULL, on_save);
  add_bindings(widget_class);
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new(names[i], SL_TYPE_DIAGRAM_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                              NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static gpointer add_controller(SlDiagramView *self, gpointer controller, const char *signal,
                               GCallback handler) {
  g_signal_connect_swapped(controller, signal, handler, self);
  gtk_widget_add_controller(GTK_WIDGET(self), controller);
  return controller;
}

/* Each has a key, so Tab passes them by. */
static void add_button(SlDiagramView *self, const char *icon, const char *action,
                       const char *name) {
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "action-name", action, "tooltip-text", name,
                   "has-frame", FALSE, "can-focus", FALSE, NULL);

  sl_widget_set_accessible_name(button, name);
  gtk_box_append(GTK_BOX(self->buttons), button);
}

static void sl_diagram_view_init(SlDiagramView *self) {
  self->painter = sl_painter_new(GTK_WIDGET(self));
  self->diagram = sl_diagram_new(NULL, 0);
  self->selected = SL_NONE;
  self->zoom = 1;
  self->fitted = TRUE;
  self->buttons = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  gtk_widget_add_css_class(self->buttons, "timeline-buttons");
  gtk_widget_set_parent(self->buttons, GTK_WIDGET(self));
  add_button(self, "zoom-out-symbolic", "graph.zoom-out", _("Zoom Out"));
  add_button(self, "zoom-in-symbolic", "graph.zoom-in", _("Zoom In"));
  add_button(self, "zoom-fit-best-symbolic", "graph.fit", _("Show the Whole Graph"));
  add_button(self, "document-save-symbolic", "graph.save", _("Save Graph as SVG"));
  add_controller(self, gtk_gesture_click_new(), "released", G_CALLBACK(on_released));
  add_controller(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
  add_controller(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                 "scroll", G_CALLBACK(on_scroll));
  g_signal_connect_swapped(
      add_controller(self, gtk_gesture_drag_new(), "drag-begin", G_CALLBACK(on_drag_begin)),
      "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(
      add_controller(self, gtk_gesture_zoom_new(), "begin", G_CALLBACK(on_pinch_begin)),
      "scale-changed", G_CALLBACK(on_pinch), self);
}

SlDiagramView *sl_diagram_view_new(const char *label, SlLabelFunc describe, gpointer owner) {
  SlDiagramView *self =
      g_object_new(SL_TYPE_DIAGRAM_VIEW, "focusable", TRUE, "has-tooltip", TRUE, "overflow",
                   GTK_OVERFLOW_HIDDEN, "hexpand", TRUE, "vexpand", TRUE, NULL);

  self->label = g_strdup(label);
  self->describe = describe;
  self->owner = owner;
  sl_widget_set_accessible_name(self, label);
  return self;
}
