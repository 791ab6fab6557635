#pragma once

#include "ui/graph/sl-diagram-view.h"

/* Below this zoom, text is too small to read. */
#define SL_LEAST_READABLE_ZOOM 0.45

struct _SlDiagramView {
  GtkWidget parent_instance;
  char *label;
  SlLabelFunc describe;
  gpointer owner;
  SlPainter *painter;
  GtkWidget *buttons;

  SlDiagram *diagram;
  int selected;
  double zoom, left, top; /* the diagram's point at the widget's corner */
  gboolean fitted;
  gboolean holds_place; /* the next selection is to be at place */
  double place_x, place_y;

  /* Kept between frames, for one diagram and one style. */
  GskRenderNode **labels; /* SL_N_LABEL_KINDS for each step */
  GskRenderNode *map;
  GdkRGBA drawn_rule;
  guint font_serial, more_labels_tick;

  gboolean drags_map;
  double drag_left, drag_top, pinch_zoom, pointer_x, pointer_y;
};

/* The middle of a step's line, in the widget. */
void sl_diagram_view_locate(SlDiagramView *self, guint position, double *x, double *y);

/* In sl-diagram-view-paint.c. */
void sl_diagram_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot);
void sl_diagram_view_drop_drawings(SlDiagramView *self);

/* FALSE if all is on show, and so there is no map. */
gboolean sl_diagram_view_get_map(SlDiagramView *self, graphene_rect_t *area);
