#pragma once

#include "ui/session/sl-session.h"

#include <adwaita.h>

/* One run's screen: notes on how it was read, the findings, a page, and the selection's details. */
#define SL_TYPE_RUN_VIEW (sl_run_view_get_type())
G_DECLARE_FINAL_TYPE(SlRunView, sl_run_view, SL, RUN_VIEW, AdwBin)

GtkWidget *sl_run_view_new(SlSession *session);

/* The buttons for its pages, for the header to hold. Lent. */
GtkWidget *sl_run_view_get_switcher(SlRunView *self);

/* By a view's name in sl-views.c, or by a page's position in the header; the page on show
 * then turns to its next view. */
void sl_run_view_show_page(SlRunView *self, const char *name);
void sl_run_view_show_nth_page(SlRunView *self, guint position);

/* Whether the details have the whole view to themselves. Showing a page ends that. It is also the
 * property "filled". */
gboolean sl_run_view_get_filled(SlRunView *self);
void sl_run_view_set_filled(SlRunView *self, gboolean filled);

/* Searches the plan if it has the focus, else the page. */
void sl_run_view_start_search(SlRunView *self);
void sl_run_view_focus_page(SlRunView *self);
void sl_run_view_focus_next_pane(SlRunView *self);
void sl_run_view_save_image(SlRunView *self);
