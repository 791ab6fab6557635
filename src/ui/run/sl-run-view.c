#include "ui/run/sl-run-view.h"

#include "base/sl-format.h"
#include "location/history/sl-history-error.h"
#include "ui/findings/sl-findings.h"
#include "ui/pages/sl-executor-detail.h"
#include "ui/pages/sl-pages.h"
#include "ui/run/sl-detail-pane.h"
#include "ui/run/sl-switcher.h"
#include "ui/run/sl-views.h"
#include "ui/shell/sl-app-settings.h"
#include "ui/timeline/sl-timeline.h"
#include "ui/widgets/sl-split.h"
#include "ui/widgets/sl-widgets.h"

#include <glib/gi18n.h>

struct _SlRunView {
  AdwBin parent_instance;
  SlSession *session;
  GtkWidget *notes, *folder_button, *range_button, *top;
  GtkImage *notes_icon;
  GtkLabel *notes_label;
  AdwButtonContent *range_content;
  AdwBin *sidebar;
  GtkStack *detail;
  SlDetailPane *stage_pane;
  GtkSearchBar *search_bar;
  GtkEditable *search_entry;
  GtkStack *pages;
  SlSwitcher *switcher;
  guint view; /* on show; a position in sl_views */
  guint last_views[SL_N_HEADER_PAGES];
  gboolean filled;
};

G_DEFINE_FINAL_TYPE(SlRunView, sl_run_view, ADW_TYPE_BIN)

static GParamSpec *filled_property;

static void append_sentence(GString *text, const char *sentence) {
  if (sentence)
    g_string_append_printf(text, "%s%s", text->len ? " " : "", sentence);
}

static void append_error(GString *text, const GError *error) {
  if (!error || g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  append_sentence(text, _("The run could not be brought up to date."));
  append_sentence(text, error->message);
  append_sentence(text, sl_history_error_get_advice(error));
}

/* Only an analysed run's notes are shown: while it loads, every log lacks its end. */
static void show_notes(SlRunView *self) {
  const SlAnalysis *analysis = sl_session_get_analysis(self->session);
  g_autoptr(GString) text = g_string_new(NULL);
  gboolean has_lone_part = FALSE;

  if (analysis)
    append_error(text, sl_session_get_error(self->session));
  gboolean warns = text->len > 0;

  for (guint i = 0; analysis && i < analysis->run->integrity.n_notes; i++) {
    const SlNote *note = &analysis->run->integrity.notes[i];

    append_sentence(text, note->text);
    warns |= note->kind != SL_NOTE_OTHER_ATTEMPTS;
    has_lone_part |= note->kind == SL_NOTE_LONE_PART;
  }
  sl_label_show_text(self->notes_label, text->str);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->notes_label), gtk_label_get_text(self->notes_label));
  gtk_image_set_from_icon_name(self->notes_icon,
                               warns ? "dialog-warning-symbolic" : "dialog-information-symbolic");
  sl_widget_set_css_class(self->notes, "warns", warns);
  gtk_widget_set_visible(self->folder_button, has_lone_part);
  gtk_widget_set_visible(self->notes, text->len > 0);
}

/* Progress and Cancel are in the sidebar, so it is there while loading whatever the setting. */
static void show_sidebar(SlRunView *self) {
  gtk_widget_set_visible(
      GTK_WIDGET(self->sidebar),
      (g_settings_get_boolean(sl_app_settings_get(), "show-sidebar") && !self->filled) ||
          sl_session_get_state(self->session) < SL_SESSION_READY);
}

gboolean sl_run_view_get_filled(SlRunView *self) {
  return self->filled;
}

void sl_run_view_set_filled(SlRunView *self, gboolean filled) {
  if (filled && sl_views[self->view].details != SL_DETAILS_STAGE)
    sl_run_view_show_page(self, "timeline");
  if (filled == self->filled)
    return;
  self->filled = filled;
  if (filled)
    sl_detail_pane_focus(self->stage_pane);
  gtk_widget_set_visible(self->top, !filled);
  show_sidebar(self);
  g_object_notify_by_pspec(G_OBJECT(self), filled_property);
}

static void on_state_changed(SlRunView *self) {
  show_notes(self);
  show_sidebar(self);
}

static void show_range(SlRunView *self) {
  const SlRun *run = sl_session_get_run(self->session);
  gint64 start_ms, end_ms;
  gboolean has_range = run && sl_session_get_range(self->session, &start_ms, &end_ms);

  gtk_widget_set_visible(self->range_button, has_range);
  if (!has_range)
    return;
  g_autofree char *label = g_strdup_printf(
      _("Tables cover %s, starting %s into the run"), sl_format_duration(end_ms - start_ms).text,
      sl_format_duration(sl_or_zero(start_ms - run->app.start_ms)).text);

  adw_button_content_set_label(self->range_content, label);
}

static void on_range_clicked(SlRunView *self) {
  sl_session_clear_range(self->session);
}

static void on_search_changed(SlRunView *self) {
  sl_session_set_search(self->session, gtk_editable_get_text(self->search_entry));
}

static void on_search_next(SlRunView *self) {
  on_search_changed(self);
  sl_session_search_next(self->session);
}

static int get_page(SlRunView *self, guint view) {
  return sl_view_get_page(&sl_views[view], sl_session_get_analysis(self->session));
}

static void show_view(SlRunView *self, guint view);

/* A page with several views has buttons for them in each one's toolbar. */
static void offer_views(SlRunView *self, AdwBin *place, guint views) {
  if (!adw_bin_get_child(place)) {
    SlSwitcher *switcher = sl_switcher_new(_("Views"));

    for (guint view = 0; view < sl_n_views; view++)
      sl_switcher_add(switcher, _(sl_views[view].title));
    g_signal_connect_swapped(switcher, "chosen", G_CALLBACK(show_view), self);
    adw_bin_set_child(place, GTK_WIDGET(switcher));
  }
  sl_switcher_show(SL_SWITCHER(adw_bin_get_child(place)), views, self->view);
  gtk_widget_set_visible(GTK_WIDGET(place), views != 1u << self->view);
}

static void show_switchers(SlRunView *self) {
  GtkWidget *content = sl_stack_ensure_page(self->pages, self->session);
  int current = get_page(self, self->view);
  guint pages = 0, views = 0;

  for (guint view = 0; view < sl_n_views; view++) {
    int page = get_page(self, view);

    pages |= page == SL_NONE ? 0 : 1u << page;
    views |= (guint)(page == current) << view;
  }
  sl_switcher_show(self->switcher, pages, current);
  if (SL_IS_LIST_PAGE(content))
    offer_views(self, sl_list_page_get_leading(SL_LIST_PAGE(content)), views);
}

static void show_view(SlRunView *self, guint view) {
  gboolean had_focus = sl_widget_has_focus_within(self->pages), is_other = view != self->view;

  self->view = self->last_views[get_page(self, view)] = view;
  gtk_stack_set_visible_child_name(self->pages, sl_views[view].name);
  gtk_widget_set_visible(GTK_WIDGET(self->detail), sl_views[view].details != SL_DETAILS_NONE);
  gtk_stack_set_visible_child_name(
      self->detail, sl_views[view].details == SL_DETAILS_EXECUTOR ? "executor" : "stage");
  if (sl_views[view].details == SL_DETAILS_EXECUTOR)
    sl_stack_ensure_page(self->detail, self->session);
  show_switchers(self);
  if (is_other)
    gtk_search_bar_set_search_mode(self->search_bar, FALSE);
  if (is_other && had_focus)
    sl_run_view_focus_page(self);
}

/* The page's last view, else its first; SL_NONE if the run has no such page. */
static int find_view(SlRunView *self, int page) {
  if (get_page(self, self->last_views[page]) == page)
    return self->last_views[page];
  for (guint view = 0; view < sl_n_views; view++)
    if (get_page(self, view) == page)
      return view;
  return SL_NONE;
}

static void on_page_chosen(SlRunView *self, guint page) {
  sl_run_view_set_filled(self, FALSE);
  show_view(self, find_view(self, page));
}

static void on_analysis_changed(SlRunView *self) {
  show_notes(self);
  show_view(self, get_page(self, self->view) == SL_NONE ? 0 : self->view);
}

/* A finding about the cluster's size has nothing to point to on the timeline. */
static void on_finding_chosen(SlRunView *self) {
  const SlSelection *selection = sl_session_get_selection(self->session);
  const SlAnalysis *analysis = sl_session_get_analysis(self->session);
  SlFindingType type = selection->finding == SL_NONE ? SL_N_FINDING_TYPES
                                                     : analysis->findings[selection->finding].type;
  gboolean has_place = selection->stage != SL_NONE || selection->query != SL_NONE ||
                       type == SL_FINDING_DRIVER_GAP || type == SL_FINDING_COLD_START;

  if (has_place && sl_views[self->view].details != SL_DETAILS_STAGE)
    sl_run_view_show_page(self, "timeline");
}

GtkWidget *sl_run_view_get_switcher(SlRunView *self) {
  return GTK_WIDGET(self->switcher);
}

void sl_run_view_show_page(SlRunView *self, const char *name) {
  sl_run_view_set_filled(self, FALSE);
  for (guint view = 0; view < sl_n_views; view++)
    if (g_str_equal(sl_views[view].name, name) && get_page(self, view) != SL_NONE)
      show_view(self, view);
}

/* The view after the present one on its page. */
static guint find_next_view(SlRunView *self) {
  guint view = self->view;

  do
    view = (view + 1) % sl_n_views;
  while (get_page(self, view) != get_page(self, self->view));
  return view;
}

void sl_run_view_show_nth_page(SlRunView *self, guint position) {
  for (int page = 0, n = 0; page < SL_N_HEADER_PAGES; page++) {
    if (find_view(self, page) == SL_NONE || n++ != (int)position)
      continue;
    if (page == get_page(self, self->view) && !self->filled)
      show_view(self, find_next_view(self));
    else
      on_page_chosen(self, page);
  }
}

void sl_run_view_start_search(SlRunView *self) {
  GtkWidget *page = sl_stack_ensure_page(self->pages, self->session);

  if (sl_widget_has_focus_within(self->stage_pane) && sl_detail_pane_start_search(self->stage_pane))
    return;
  if (SL_IS_LIST_PAGE(page)) {
    sl_list_page_start_search(SL_LIST_PAGE(page));
    return;
  }
  sl_run_view_show_page(self, "timeline");
  gtk_search_bar_set_search_mode(self->search_bar, TRUE);
  gtk_widget_grab_focus(GTK_WIDGET(self->search_entry));
}

void sl_run_view_focus_page(SlRunView *self) {
  GtkWidget *page = sl_stack_ensure_page(self->pages, self->session);

  if (SL_IS_LIST_PAGE(page))
    sl_list_page_focus_rows(SL_LIST_PAGE(page));
  else if (!sl_widget_has_focus_within(page))
    gtk_widget_grab_focus(page);
  if (!sl_widget_has_focus_within(page))
    gtk_widget_child_focus(page, GTK_DIR_TAB_FORWARD);
}

void sl_run_view_focus_next_pane(SlRunView *self) {
  GtkWidget *panes[] = {GTK_WIDGET(self->sidebar), self->top, GTK_WIDGET(self->detail)};
  guint n = G_N_ELEMENTS(panes), next = 0;

  for (guint i = 0; i < n; i++)
    if (sl_widget_has_focus_within(panes[i]))
      next = i + 1;
  for (guint i = next; i < next + n; i++) {
    GtkWidget *pane = panes[i % n];

    if (!gtk_widget_get_mapped(pane))
      continue;
    if (pane == self->top)
      sl_run_view_focus_page(self);
    else if (pane == GTK_WIDGET(self->sidebar))
      sl_findings_focus(SL_FINDINGS(adw_bin_get_child(self->sidebar)));
    else if (gtk_widget_get_mapped(GTK_WIDGET(self->stage_pane)))
      sl_detail_pane_focus(self->stage_pane);
    else
      gtk_widget_child_focus(pane, GTK_DIR_TAB_FORWARD);
    if (sl_widget_has_focus_within(pane))
      break;
  }
  gtk_window_set_focus_visible(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), TRUE);
}

void sl_run_view_save_image(SlRunView *self) {
  sl_run_view_show_page(self, "timeline");
  sl_timeline_save_image(SL_TIMELINE(sl_stack_ensure_page(self->pages, self->session)));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  g_value_set_boolean(value, SL_RUN_VIEW(object)->filled);
}

static void dispose(GObject *object) {
  SlRunView *self = SL_RUN_VIEW(object);

  if (self->session)
    g_signal_handlers_disconnect_by_data(self->search_entry, self);
  g_clear_object(&self->switcher);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(sl_run_view_parent_class)->dispose(object);
}

static void sl_run_view_class_init(SlRunViewClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->get_property = get_property;
  filled_property =
      g_param_spec_boolean("filled", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property(G_OBJECT_CLASS(klass), 1, filled_property);
  g_type_ensure(SL_TYPE_SPLIT);
  gtk_widget_class_set_template_from_resource(widget_class, SL_RESOURCE_PATH "/run/sl-run-view.ui");
  gtk_widget_class_bind_template_child(widget_class, SlRunView, notes);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, notes_icon);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, notes_label);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, folder_button);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, range_button);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, range_content);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, sidebar);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, top);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, detail);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, search_bar);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, search_entry);
  gtk_widget_class_bind_template_child(widget_class, SlRunView, pages);
  gtk_widget_class_bind_template_callback(widget_class, on_range_clicked);
  gtk_widget_class_bind_template_callback(widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_search_next);
}

static void sl_run_view_init(SlRunView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_search_bar_connect_entry(self->search_bar, self->search_entry);
  for (const SlView *view = sl_views; view < sl_views + sl_n_views; view++)
    sl_stack_add_lazy_page(self->pages, view->name, _(view->title), view->make);
  self->switcher = g_object_ref_sink(sl_switcher_new(_("Pages")));
  for (SlHeaderPage page = 0; page < SL_N_HEADER_PAGES; page++)
    sl_switcher_add(self->switcher, sl_header_page_get_title(page));
  g_signal_connect_object(self->switcher, "chosen", G_CALLBACK(on_page_chosen), self,
                          G_CONNECT_SWAPPED);
}

GtkWidget *sl_run_view_new(SlSession *session) {
  SlRunView *self = g_object_new(SL_TYPE_RUN_VIEW, NULL);
  GtkWidget *findings = sl_findings_new(session);

  self->session = g_object_ref(session);
  adw_bin_set_child(self->sidebar, findings);
  self->stage_pane = SL_DETAIL_PANE(sl_detail_pane_new(session));
  gtk_stack_add_named(self->detail, GTK_WIDGET(self->stage_pane), "stage");
  sl_stack_add_lazy_page(self->detail, "executor", _("Executor"), sl_executor_detail_new);
  g_signal_connect_swapped(findings, "chosen", G_CALLBACK(on_finding_chosen), self);

  g_signal_connect_object(sl_app_settings_get(), "changed::show-sidebar", G_CALLBACK(show_sidebar),
                          self, G_CONNECT_SWAPPED);
  sl_session_connect(session, "notify::state", on_state_changed, self);
  sl_session_connect(session, "analysis-changed", on_analysis_changed, self);
  sl_session_connect(session, "range-changed", show_range, self);
  show_view(self, 0);
  on_state_changed(self);
  return GTK_WIDGET(self);
}
