#include "ui/graph/sl-diagram-view-private.h"
#include "ui/plan/sl-operator-panel.h"
#include "ui/plan/sl-outline.h"
#include "ui/plan/sl-plan-view.h"
#include "ui/table/sl-grid.h"
#include "ui/test-logs.h"
#include "ui/timeline/sl-timeline.h"
#include "ui/widgets/sl-widgets.h"

static SlGrid *get_tree(SlWindow *window) {
  return test_find_type(test_find_type(window, SL_TYPE_PLAN_VIEW), SL_TYPE_GRID);
}

static SlDiagramView *get_graph(SlWindow *window) {
  return test_find_type(window, SL_TYPE_DIAGRAM_VIEW);
}

static const char *get_operator_name(SlSession *session) {
  const SlSelection *selection = sl_session_get_selection(session);

  return sl_session_get_run(session)
      ->queries[selection->query]
      ->final_plan->nodes[selection->node]
      .name;
}

static gint64 get_stage_id(SlSession *session) {
  return sl_session_get_run(session)->stages[sl_session_get_selection(session)->stage]->id;
}

static void assert_sound(const SlDiagram *diagram) {
  for (guint i = 0; i < diagram->n_steps; i++) {
    const SlDiagramStep *step = &diagram->steps[i];
    const SlDiagramCard *card = sl_diagram_get_card(diagram, i);

    g_assert_cmpint(sl_diagram_find(diagram, card->x + 1, sl_diagram_get_y(diagram, i)), ==, i);
    g_assert_true(card->y >= 0 && card->y + card->height <= diagram->height);
    if (step->consumer != SL_NONE && step->starts_card)
      g_assert_cmpfloat(card->x + SL_CARD_WIDTH, <,
                        sl_diagram_get_card(diagram, step->consumer)->x);
    else if (step->consumer != SL_NONE)
      g_assert_true(step->card == diagram->steps[step->consumer].card &&
                    step->line < diagram->steps[step->consumer].line);
  }
  for (const SlDiagramCard *card = diagram->cards + 1; card < diagram->cards + diagram->n_cards;
       card++)
    if (card->column == card[-1].column) {
      g_assert_cmpfloat(card[-1].y + card[-1].height, <, card->y);
      g_assert_cmpfloat(sl_diagram_get_y(diagram, diagram->steps[card[-1].last].consumer), <=,
                        sl_diagram_get_y(diagram, diagram->steps[card->last].consumer));
    }
}

/* For any tree: data flows down and to the right, no cards overlap, and no edges cross. */
static void test_any_shape(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);

  for (guint n = 1; n < 300; n += 3) {
    SlDiagramStep *steps = g_new0(SlDiagramStep, n);

    for (guint i = 0; i < n; i++) {
      int consumer = (int)i - 1;

      while (consumer > 0 && g_rand_int_range(random, 0, 5) < 2)
        consumer = steps[consumer].consumer;
      steps[i] = (SlDiagramStep){consumer, g_rand_int_range(random, 0, 3) == 0};
    }

    SlDiagram *diagram = sl_diagram_new(steps, n);

    assert_sound(diagram);
    sl_diagram_free(diagram);
  }
}

static void test_by_keyboard(SlWindow *window) {
  SlSession *session = test_window_open(window, test_fixture(TEST_SKEWED));

  test_keys(window, "F11 g");
  g_assert_null(test_find_type(window, SL_TYPE_TIMELINE));
  g_assert_cmpuint(get_graph(window)->diagram->n_cards, ==, 3);
  test_screenshot(window, "graph");

  test_keys(window, "Left");
  g_assert_cmpstr(get_operator_name(session), ==, "Exchange");
  g_assert_cmpint(get_stage_id(session), ==, 2);
  guint n_steps = get_graph(window)->diagram->n_steps;

  test_keys(window, "space");
  g_assert_cmpuint(get_graph(window)->diagram->n_steps, ==, n_steps - 2);
  test_keys(window, "space Up Up");
  g_assert_true(g_str_has_prefix(get_operator_name(session), "Scan"));
  g_assert_nonnull(test_find_text(test_find_type(window, SL_TYPE_OPERATOR_PANEL), "Columns\ncid:"));
  g_assert_nonnull(
      test_find_text(test_find_type(window, SL_TYPE_OPERATOR_PANEL), "IsNotNull(cid)"));
  test_keys(window, "Right");
  g_assert_cmpint(get_stage_id(session), ==, 6);

  test_keys(window, "g F11");
  g_assert_nonnull(test_find_type(window, SL_TYPE_TIMELINE));
  g_assert_true(sl_widget_has_focus_within(get_tree(window)));
  g_assert_true(
      g_str_has_prefix(test_grid_words(get_tree(window), sl_grid_get_selected(get_tree(window)), 0),
                       "AQEShuffleRead"));
}

static void test_by_pointer(SlWindow *window) {
  SlSession *session = test_window_open(window, test_fixture(TEST_SKEWED));
  double x, y, later_x, later_y;

  test_click_text(window, "Graph");
  SlDiagramView *graph = get_graph(window);
  const SlDiagram *diagram = graph->diagram;
  guint orders = diagram->cards[1].last;

  g_assert_cmpint(diagram->steps[orders].rows, ==, 6000000);
  sl_diagram_view_locate(graph, orders, &x, &y);
  test_click_at(graph, x, y, 1);
  g_assert_cmpint(get_stage_id(session), ==, 3);

  test_keys(window, "plus plus plus plus");
  sl_diagram_view_locate(graph, orders, &x, &y);
  test_drag(graph, 300, 150, graph, 250, 150);
  sl_diagram_view_locate(graph, orders, &later_x, &later_y);
  g_assert_cmpfloat_with_epsilon(later_x, x - 50, 1);

  /* The map's right edge leads to the last stage. */
  test_click_at(graph, gtk_widget_get_width(GTK_WIDGET(graph)) - 14,
                gtk_widget_get_height(GTK_WIDGET(graph)) - 30, 1);
  sl_diagram_view_locate(graph, 0, &x, &y);
  g_assert_true(x > 0 && x < gtk_widget_get_width(GTK_WIDGET(graph)));
  g_assert_cmpint(get_stage_id(session), ==, 3);
  test_keys(window, "0");
  g_assert_cmpfloat(graph->zoom, <=, 1);
}

static void test_large_plan(SlWindow *window) {
  SlSession *session = test_window_open(window, test_file("deep", test_deep_plan(500, 3)));
  double x, y;

  test_keys(window, "F11 g ctrl+f");
  test_type(window, "LEVEL250;");
  test_wait_until(sl_session_get_selection(session)->node == 250 * 4);
  test_keys(window, "Escape Up");
  g_assert_cmpuint(get_graph(window)->diagram->n_steps, ==, 2001);
  g_assert_cmpfloat(get_graph(window)->zoom, ==, 1);
  sl_diagram_view_locate(get_graph(window), sl_session_get_selection(session)->node, &x, &y);
  g_assert_true(y > 0 && y < gtk_widget_get_height(GTK_WIDGET(get_graph(window))));
}

static void test_child_is_never_left_of_parent(void) {
  g_autoptr(SlRun) run = test_load_path(test_file("deep", test_deep_plan(100, 1)));
  g_autoptr(SlOutline) outline = sl_outline_new(run->queries[0]->final_plan, SL_OUTLINE_USUAL);

  for (guint i = 1; i < outline->rows->len; i++) {
    const SlOutlineRow *row = sl_outline_get_row(outline, i);
    SlCell cell = {
        .branch = SL_BRANCH_OPEN, .indent = row->indent, .max_indent = outline->max_indent};

    g_assert_cmpuint(row->indent, ==, sl_outline_get_row(outline, row->parent)->indent + 1);
    g_assert_true(row->indent < 16 || !sl_cell_expander_contains(&cell, 12));
  }
  test_tidy();
}

static guint count_rows(SlGrid *tree, const char *text) {
  guint n = 0;

  for (guint position = 0; position < test_count_rows(tree); position++)
    n += strstr(test_grid_words(tree, position, 0), text) != NULL;
  return n;
}

static void test_compact_and_ranked(SlWindow *window) {
  test_window_open(window, test_fixture("planted/python_udf.zstd"));

  test_keys(window, "F11");
  guint n_projects = count_rows(get_tree(window), "Project");

  test_keys(window, "p");
  g_assert_cmpuint(count_rows(get_tree(window), "Project"), <, n_projects);

  /* The costliest operator here is a projection, which stays. */
  SlSession *session = test_window_open(window, test_fixture(TEST_SKEWED));
  g_assert_cmpuint(count_rows(get_tree(window), "Project"), ==, 1);
  g_assert_cmpuint(count_rows(get_tree(window), "added"), ==, 2);
  test_keys(window, "F11 t");
  g_assert_true(g_str_has_prefix(test_grid_words(get_tree(window), 0, 0), "Project"));
  g_assert_true(g_str_has_prefix(test_grid_words(get_tree(window), 1, 0), "Exchange"));
  test_click_row(get_tree(window), 1, 200, 1);
  g_assert_cmpint(get_stage_id(session), ==, 3);
  g_assert_nonnull(test_find_text(window, "Its rows take 320 MiB in memory, and"));
}

#define RDD(id, parents) "{\"RDD ID\":" #id ",\"Name\":\"rdd" #id "\",\"Parent IDs\":[" parents "]}"
#define MAP_STAGE "{\"Stage ID\":0,\"Parent IDs\":[],\"RDD Info\":[" RDD(1, "0") "," RDD(0, "") "]}"
#define RESULT_STAGE \
  "{\"Stage ID\":1,\"Parent IDs\":[0],\"RDD Info\":[" RDD(4, "2,3") "," RDD(2, "1") "," RDD( \
      3, "2") "]}"
#define SUBMITTED(stage) "{\"Event\":\"SparkListenerStageSubmitted\",\"Stage Info\":" stage "}\n"

static void test_lineage(SlWindow *window) {
  GBytes *job = test_text("{\"Event\":\"SparkListenerJobStart\",\"Job ID\":0,\"Submission "
                          "Time\":1001,\"Stage IDs\":[0,1],\"Stage Infos\":[" MAP_STAGE
                          "," RESULT_STAGE "]}\n" SUBMITTED(MAP_STAGE) SUBMITTED(RESULT_STAGE));
  SlSession *session = test_window_open(
      window,
      test_file("rdds", test_join(test_opening("rdds", NULL, 1000), job, test_ending(2000), NULL)));

  sl_session_select_stage(session, 1);
  test_click_text(window, "Lineage");
  const SlDiagram *diagram = get_graph(window)->diagram;

  /* RDD 2 feeds two others, and is listed a second time without its parents. */
  g_assert_cmpuint(diagram->n_steps, ==, 6);
  g_assert_cmpuint(diagram->n_cards, ==, 2);
  assert_sound(diagram);
  test_keys(window, "F11 Left");
  g_assert_cmpint(get_stage_id(session), ==, 0);
  g_assert_nonnull(get_graph(window));
}

int main(int argc, char **argv) {
  test_driver_init(&argc, &argv);
  g_test_add_func("/graph/any-shape", test_any_shape);
  g_test_add_func("/graph/child-is-never-left-of-parent", test_child_is_never_left_of_parent);
  test_add_window_test("/graph/by-keyboard", test_by_keyboard);
  test_add_window_test("/graph/by-pointer", test_by_pointer);
  test_add_window_test("/graph/large-plan", test_large_plan);
  test_add_window_test("/graph/compact-and-ranked", test_compact_and_ranked);
  test_add_window_test("/graph/lineage", test_lineage);
  return g_test_run();
}
