#pragma once

#include "ui/graph/sl-diagram-paint.h"

/* A diagram to explore: it zooms, pans, has a map, and is saved as SVG. It knows steps only by
 * position, and shows the whole diagram until the user zooms or pans.
 *
 * Signals, from the user's acts only, as SlGrid has them:
 *   selected, activated, expander-clicked (guint position)
 * Actions: graph.zoom-in, zoom-out, fit, save */
#define SL_TYPE_DIAGRAM_VIEW (sl_diagram_view_get_type())
G_DECLARE_FINAL_TYPE(SlDiagramView, sl_diagram_view, SL, DIAGRAM_VIEW, GtkWidget)

/* label is its accessible name, and the name offered for the SVG file. owner must outlive it. */
SlDiagramView *sl_diagram_view_new(const char *label, SlLabelFunc describe, gpointer owner);

/* Takes the diagram. With keep_place the zoom is kept, and the step that is selected next stays
 * where the selected one is. */
void sl_diagram_view_set_diagram(SlDiagramView *self, SlDiagram *diagram, gboolean keep_place);

/* position may be SL_NONE. Pans to it if it is out of view. */
void sl_diagram_view_select(SlDiagramView *self, int position);
