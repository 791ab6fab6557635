/* Runs the real application and times it, for bench_window.py. It prints "name wall-ms cpu-ms"
 * lines, where the processor time is the main thread's.
 *
 *   window-driver empty         an empty libadwaita window, until its first frame
 *   window-driver launch LOG    the application, until a frame shows the findings
 *   window-driver drive LOG     loading, zooming and panning, and opening stages
 *   window-driver plan LOG      opening the log's largest plan */
#include "ui/detail/sl-stage-summary.h"
#include "ui/graph/sl-diagram-view-private.h"
#include "ui/run/sl-detail-pane.h"
#include "ui/shell/sl-app-settings.h"
#include "ui/shell/sl-application.h"
#include "ui/shell/sl-window.h"
#include "ui/timeline/sl-gantt.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

#define WINDOW_WIDTH 1400
#define WINDOW_HEIGHT 900
#define FRAMES_PER_SWEEP 200
#define N_STAGES_OPENED 8

typedef struct {
  double wall_ms, cpu_ms;
} Time;

static GtkWidget *window;
static Time frame_start, frame_built; /* of the latest frame */
static guint n_frames;
static Time woken, longest_turn;

static Time now(void) {
  struct timespec cpu;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  return (Time){g_get_monotonic_time() / 1e3, cpu.tv_sec * 1e3 + cpu.tv_nsec / 1e6};
}

static Time between(Time start, Time end) {
  return (Time){end.wall_ms - start.wall_ms, end.cpu_ms - start.cpu_ms};
}

static Time add(Time a, Time b) {
  return (Time){a.wall_ms + b.wall_ms, a.cpu_ms + b.cpu_ms};
}

static Time longer(Time a, Time b) {
  return (Time){MAX(a.wall_ms, b.wall_ms), MAX(a.cpu_ms, b.cpu_ms)};
}

static void print(const char *name, Time time) {
  g_print("%s %.3f %.3f\n", name, time.wall_ms, time.cpu_ms);
}

/* All that happens between two polls is one turn of the main loop. */
static int poll_and_time(GPollFD *fds, guint n_fds, int timeout) {
  longest_turn = longer(longest_turn, between(woken, now()));
  int result = g_poll(fds, n_fds, timeout);
  woken = now();
  return result;
}

static void on_before_paint(void) {
  frame_start = now();
}

/* GTK builds and renders in one step. Building here, after layout, leaves it only the rendering,
 * which under Xvfb is the processor's work and on a desktop the graphics card's. */
static void on_laid_out(void) {
  GtkSnapshot *snapshot = gtk_snapshot_new();
  for (GtkWidget *child = gtk_widget_get_first_child(window); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    gtk_widget_snapshot_child(window, child, snapshot);
  g_object_unref(snapshot);
  frame_built = now();
}

static void on_after_paint(void) {
  n_frames++;
}

static void wait_for_frame(void) {
  GdkFrameClock *clock = gtk_widget_get_frame_clock(window);
  gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_LAYOUT | GDK_FRAME_CLOCK_PHASE_PAINT);
  for (guint before = n_frames; n_frames == before;)
    g_main_context_iteration(NULL, TRUE);
}

static void watch(GtkWidget *shown) {
  window = shown;
  GdkFrameClock *clock = gtk_widget_get_frame_clock(window);
  g_signal_connect(clock, "before-paint", on_before_paint, NULL);
  g_signal_connect_after(clock, "layout", on_laid_out, NULL);
  g_signal_connect_after(clock, "after-paint", on_after_paint, NULL);
}

static gpointer find(GtkWidget *widget, GType type) {
  gpointer found = G_TYPE_CHECK_INSTANCE_TYPE(widget, type) ? widget : NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = find(child, type);
  return found;
}

static SlSession *wait_for_findings(void) {
  SlTab *tab = sl_window_get_tab(SL_WINDOW(window));
  while (sl_tab_is_loading(tab))
    g_main_context_iteration(NULL, TRUE);
  if (sl_tab_get_analysis(tab) == NULL)
    g_error("The log did not load");
  wait_for_frame();
  return sl_tab_get_session(tab);
}

static const SlGanttScene *wait_for_rows(void) {
  const SlGanttScene *scene = sl_gantt_get_scene(find(window, SL_TYPE_GANTT));
  do
    wait_for_frame();
  while (sl_gantt_model_is_busy(scene->model));
  return scene;
}

static int compare_doubles(gconstpointer a, gconstpointer b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double find_p99(GArray *values) {
  g_array_sort(values, compare_doubles);
  return g_array_index(values, double, (guint)ceil(values->len * 0.99) - 1);
}

typedef struct {
  GArray *wall_ms, *cpu_ms;
} Samples;

static void add_sample(Samples *samples, Time time) {
  g_array_append_val(samples->wall_ms, time.wall_ms);
  g_array_append_val(samples->cpu_ms, time.cpu_ms);
}

/* Zooms in from the whole run to a 3,000th of it about a node, pans, and zooms out again. */
static void sweep(const SlGanttNode *node, gboolean scroll, Samples *built, Samples *drawn) {
  const SlGanttScene *scene = wait_for_rows();
  GtkAdjustment *rows = gtk_scrollable_get_vadjustment(find(window, SL_TYPE_GANTT));
  double anchor = ((node->start_ms + node->end_ms) / 2.0 - scene->tree->run->app.start_ms) /
                  sl_time_axis_get_length(scene->axis);
  sl_time_axis_show_all(scene->axis);
  for (guint i = 0; i < FRAMES_PER_SWEEP; i++) {
    Time start = now();
    if (i % 4 < 2)
      sl_time_axis_zoom(scene->axis, i < FRAMES_PER_SWEEP / 2 ? 1.175 : 1 / 1.175, anchor);
    else
      sl_time_axis_pan(scene->axis, i % 4 == 2 ? 0.05 : -0.05);
    if (scroll)
      gtk_adjustment_set_value(rows, gtk_adjustment_get_value(rows) + 2 * scene->row_height);
    Time acting = between(start, now());
    wait_for_frame();
    add_sample(built, add(acting, between(frame_start, frame_built)));
    add_sample(drawn, add(acting, between(frame_start, now())));
  }
}

static guint find_largest_stage(const SlRun *run) {
  guint largest = 0;
  for (guint i = 0; i < run->n_stages; i++)
    largest = run->stages[i]->tasks.n > run->stages[largest]->tasks.n ? i : largest;
  return largest;
}

/* As the log opens; with all rows unfolded and scrolling; and with the largest stage's lanes. */
static void time_frames(SlSession *session) {
  g_autoptr(GArray) built_wall = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) built_cpu = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) drawn_wall = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) drawn_cpu = g_array_new(FALSE, FALSE, sizeof(double));
  Samples built = {built_wall, built_cpu}, drawn = {drawn_wall, drawn_cpu};
  const SlGanttScene *scene = wait_for_rows();
  guint stage = find_largest_stage(scene->tree->run);
  const SlGanttNode *node =
      &scene->tree->nodes[sl_gantt_tree_find(scene->tree, sl_gantt_key(SL_GANTT_STAGE, stage))];
  sweep(node, FALSE, &built, &drawn);
  sl_gantt_model_set_all_open(scene->model, TRUE);
  sweep(node, TRUE, &built, &drawn);
  sl_session_select_task(session, stage, 0);
  sweep(node, FALSE, &built, &drawn);
  print("frame", (Time){find_p99(built_wall), find_p99(built_cpu)});
  print("frame-rendered", (Time){find_p99(drawn_wall), find_p99(drawn_cpu)});
  sl_gantt_model_set_all_open(scene->model, FALSE);
}

/* From the click to the built frame. Data that is ready counts no wait for the frame clock. */
static Time open_stage(SlSession *session, guint stage) {
  Time start = now();
  sl_session_select_stage(session, stage);
  while (sl_session_get_task_data(session) == NULL)
    g_main_context_iteration(NULL, TRUE);
  Time acting = between(start, now());
  wait_for_frame();
  if (!gtk_widget_get_mapped(find(window, SL_TYPE_STAGE_SUMMARY)))
    g_error("The stage's summary is not on show");
  return add(acting, between(frame_start, frame_built));
}

static void show_detail_page(const char *name) {
  GtkStackSwitcher *tabs = find(find(window, SL_TYPE_DETAIL_PANE), GTK_TYPE_STACK_SWITCHER);
  gtk_stack_set_visible_child_name(gtk_stack_switcher_get_stack(tabs), name);
  wait_for_frame();
}

static void time_details(SlSession *session) {
  const SlRun *run = sl_session_get_run(session);
  g_autoptr(GArray) flagged = sl_analysis_list_flagged_stages(sl_session_get_analysis(session));
  show_detail_page("summary");
  Time worst = {0};
  for (guint i = MIN(flagged->len, N_STAGES_OPENED); i-- > 0;) {
    guint stage = g_array_index(flagged, guint, i);
    while (sl_loader_peek_task_data(sl_session_get_loader(session), stage) == NULL)
      g_main_context_iteration(NULL, TRUE);
    worst = longer(worst, open_stage(session, stage));
  }
  if (flagged->len > 0)
    print("flagged-detail", worst);

  worst = open_stage(session, find_largest_stage(run));
  for (guint i = 1; i <= N_STAGES_OPENED; i++)
    worst = longer(worst, open_stage(session, (run->n_stages - 1) * i / N_STAGES_OPENED));
  print("other-detail", worst);

  Time start = now();
  sl_task_data_unref(sl_task_data_new(sl_session_get_run(session), find_largest_stage(run), NULL));
  print("task-data", between(start, now()));
}

static void drive(void) {
  longest_turn = (Time){0};
  woken = now();
  g_main_context_set_poll_func(NULL, poll_and_time);
  SlSession *session = wait_for_findings();
  wait_for_rows();
  wait_for_frame();
  print("stall", longest_turn);
  time_details(session);
  time_frames(session);
}

/* In the whole window, it zooms in from the whole plan to one operator, walks on, and zooms out. */
static void time_graph(SlSession *session) {
  g_autoptr(GArray) wall = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) cpu = g_array_new(FALSE, FALSE, sizeof(double));
  int query = sl_session_get_shown_query(session);
  guint n_nodes = sl_session_get_run(session)->queries[query]->final_plan->n_nodes;
  GtkWidget *graph = find(window, SL_TYPE_DIAGRAM_VIEW);
  gtk_widget_activate_action(window, "win.fill-window", NULL);
  sl_session_select_query(session, 0);
  g_settings_set_string(sl_app_settings_get(), "plan-layout", "graph");
  wait_for_frame();
  Time start = now();
  sl_session_select_query(session, query);
  wait_for_frame();
  print("graph", between(start, now()));
  if (SL_DIAGRAM_VIEW(graph)->diagram->n_steps != n_nodes)
    g_error("The plan's graph is not on show");

  for (guint i = 0; i < 2 * FRAMES_PER_SWEEP; i++) {
    start = now();
    if (i % 2 == 0)
      gtk_widget_activate_action(graph, i % 100 < 50 ? "graph.zoom-in" : "graph.zoom-out", NULL);
    else
      sl_diagram_view_select(SL_DIAGRAM_VIEW(graph), i * 5 % n_nodes);
    Time acting = between(start, now());
    wait_for_frame();
    add_sample(&(Samples){wall, cpu}, add(acting, between(frame_start, frame_built)));
  }
  print("graph-frame", (Time){find_p99(wall), find_p99(cpu)});
}

static void time_plan(void) {
  SlSession *session = wait_for_findings();
  const SlRun *run = sl_session_get_run(session);
  guint largest = 0;
  for (guint i = 0; i < run->n_queries; i++)
    if (run->queries[i]->final_plan->n_nodes > run->queries[largest]->final_plan->n_nodes)
      largest = i;
  if (sl_session_get_shown_query(session) == (int)largest)
    g_error("The largest plan is on show already");
  show_detail_page("plan");
  Time start = now();
  sl_session_select_query(session, largest);
  wait_for_frame();
  print("plan", between(start, now()));
  time_graph(session);
}

/* Runs inside the application's main loop, once its window has been presented. */
static gboolean measure(gpointer mode) {
  GtkApplication *application = GTK_APPLICATION(g_application_get_default());
  watch(gtk_application_get_windows(application)->data);
  if (g_str_equal(mode, "launch")) {
    wait_for_findings();
  } else {
    wait_for_frame();
    if (g_str_equal(mode, "drive"))
      drive();
    else if (g_str_equal(mode, "plan"))
      time_plan();
  }
  (void)fflush(stdout);
  _exit(EXIT_SUCCESS); /* shutting down is not what is timed */
}

static void show_empty_window(GtkApplication *application) {
  gtk_window_present(GTK_WINDOW(adw_application_window_new(application)));
}

static void on_window_added(GtkApplication *application, GtkWindow *added, gpointer mode) {
  gtk_window_set_default_size(added, WINDOW_WIDTH, WINDOW_HEIGHT);
  g_idle_add_full(G_PRIORITY_HIGH, measure, mode, NULL);
}

int main(int argc, char **argv) {
  if (argc < 2)
    g_error("Give a mode: empty, launch, drive or plan");
  g_autoptr(GApplication) application = NULL;
  if (g_str_equal(argv[1], "empty")) {
    application = G_APPLICATION(adw_application_new(NULL, G_APPLICATION_NON_UNIQUE));
    g_signal_connect(application, "activate", G_CALLBACK(show_empty_window), NULL);
  } else {
    application = G_APPLICATION(sl_application_new(G_APPLICATION_NON_UNIQUE));
  }
  g_signal_connect(application, "window-added", G_CALLBACK(on_window_added), argv[1]);
  return g_application_run(application, argc - 1, argv + 1);
}
