#include "analysis/findings/sl-candidate.h"

#include "analysis/findings/plan/sl-broadcast-advice.h"
#include "analysis/plan/sl-measure.h"
#include "analysis/plan/sl-operator-text.h"
#include "analysis/plan/sl-shuffle.h"
#include "base/sl-format.h"

#include <glib/gi18n.h>

/* Under this, a shuffle costs what its tasks do, which is another finding's matter. */
#define MIN_SHUFFLE_BYTES (4 << 20)

/* A join stage whose largest task reads this many times the mean ends when that task does. */
#define SKEWED_RATIO 3

/* Part of what looks like shuffling is putting each row together, which a broadcast join does too.
 */
#define SAVED_SHARE 0.85

/* A hash table of this many rows is far larger than a processor's cache. */
#define MANY_GROUPS 300000

/* A lookup in a smaller one takes a third of the time of a merge's step. */
#define SAVED_BY_CACHED_LOOKUP (2 / 3.0)

typedef struct {
  SlJoin join;
  SlJoinBroadcast broadcast;
  gboolean late; /* adaptive execution broadcast it, after both sides were shuffled */
} Miss;

static gboolean is_skewed(const SlStage *stage) {
  return (double)stage->totals.max[SL_TASK_SHUFFLE_READ_RECORDS] * stage->tasks.n >=
         (double)SKEWED_RATIO * sl_stage_sum(stage, SL_TASK_SHUFFLE_READ_RECORDS);
}

static gboolean read_late_switch(Miss *miss, const SlPlan *plan) {
  SlSide small =
      miss->join.sides[SL_SIDE_LEFT].role == SL_ROLE_BUILD ? SL_SIDE_LEFT : SL_SIDE_RIGHT;
  int reader = miss->join.sides[!small].reader;

  miss->late = TRUE;
  miss->broadcast = (SlJoinBroadcast){
      .side = small, .bytes = miss->join.sides[small].bytes, .reason = SL_KEPT_BY_ESTIMATE};
  return reader != SL_NONE && strstr(plan->nodes[reader].text, "local");
}

static gboolean is_shared(const SlQuery *query, int exchange) {
  for (guint i = 0; i < query->final_plan->n_nodes; i++)
    if (query->operators[i].original == exchange)
      return TRUE;
  return query->operators[exchange].original != SL_NONE;
}

/* Whether a column of the list is named anywhere in that subplan, by its expression id. */
static gboolean comes_from(SlSlice columns, const SlPlan *plan, int root) {
  for (SlSlice column; sl_slice_take_item(&columns, &column);) {
    g_autofree char *name = g_strndup(column.start, column.length);

    for (guint i = root; strchr(name, '#') && i < plan->nodes[root].end; i++)
      if (strstr(plan->nodes[i].text, name))
        return TRUE;
  }
  return FALSE;
}

/* A shuffled join hands on each key's rows together, so an aggregate by the small side's columns
 * meets few groups at a time. After a broadcast every task meets them all, in no order. */
static gboolean feeds_large_aggregate(const SlSite *site, const Miss *miss) {
  const SlPlan *plan = site->query->final_plan;
  int small = miss->join.sides[miss->broadcast.side].node;

  for (int at = sl_plan_get_consumer(plan, site->node);
       at != SL_NONE && small != SL_NONE && !miss->late; at = sl_plan_get_consumer(plan, at)) {
    SlOperatorKind kind = sl_plan_node_get_kind(&plan->nodes[at]);

    if (kind == SL_OPERATOR_SHUFFLE)
      break;
    if (kind == SL_OPERATOR_AGGREGATE)
      return miss->join.sides[miss->broadcast.side].rows >= MANY_GROUPS &&
             sl_query_count_rows(site->query, at) >= MANY_GROUPS &&
             comes_from(sl_plan_node_get_grouping(&plan->nodes[at]), plan, small);
  }
  return FALSE;
}

static gboolean read_miss(SlChecker *checker, const SlSite *site, Miss *miss) {
  const SlPlan *plan = site->query->final_plan;

  *miss = (Miss){0};
  sl_join_read(&miss->join, site->query, site->node);
  if (miss->join.strategy == SL_OPERATOR_BROADCAST_HASH_JOIN
          ? !read_late_switch(miss, plan)
          : !sl_join_broadcast_read(&miss->broadcast, checker->run, site->query, &miss->join))
    return FALSE;

  const SlJoinSide *large = &miss->join.sides[!miss->broadcast.side];
  int reliant = sl_join_find_reliant_operator(plan, site->node);

  /* A shuffle that was asked for stays, and so does one that a window or another join needs or
   * shares. */
  return large->exchange != SL_NONE && !sl_shuffle_read(&plan->nodes[large->exchange]).requested &&
         (reliant == SL_NONE ||
          sl_plan_node_get_kind(&plan->nodes[reliant]) == SL_OPERATOR_AGGREGATE) &&
         miss->broadcast.bytes <= sl_broadcast_get_limit(checker) &&
         large->bytes >=
             miss->broadcast.bytes * sl_checker_get_threshold(checker, "missed-broadcast.ratio") &&
         !is_shared(site->query, large->exchange) && !feeds_large_aggregate(site, miss);
}

/* Generated code hands a joined row's values to an aggregate without putting the row together. */
static gboolean ends_in_aggregate(const SlSite *site) {
  const SlPlan *plan = site->query->final_plan;

  for (int at = (int)site->node; at != SL_NONE; at = sl_plan_get_consumer(plan, at))
    if (sl_plan_node_get_kind(&plan->nodes[at]) == SL_OPERATOR_AGGREGATE)
      return TRUE;
  return FALSE;
}

/* The shuffles and sorts go, and lookups replace the merge. */
static void cut_miss(SlCandidate *found, const SlSite *site, const Miss *miss) {
  const SlOperatorFacts *facts = sl_checker_explain(found->checker, site->query);
  const SlOperatorFacts *shuffle = &facts[miss->join.sides[!miss->broadcast.side].exchange];
  gint64 n_small_rows = miss->join.sides[miss->broadcast.side].rows;
  gboolean builds_rows = !ends_in_aggregate(site);
  double share = builds_rows ? SAVED_SHARE : 1;

  sl_candidate_cut(found, shuffle->stage, shuffle->own_stage_ms * share);
  if (is_skewed(site->stage))
    return;
  sl_candidate_cut(found, shuffle->other_stage, shuffle->other_stage_ms * share);
  if (!builds_rows && !miss->late && sl_known(n_small_rows) && n_small_rows < MANY_GROUPS)
    sl_candidate_cut_operator(found, site->query, (int)site->node, SAVED_BY_CACHED_LOOKUP);
  for (SlSide side = 0; side < SL_N_SIDES; side++)
    if (miss->join.sides[side].node != SL_NONE &&
        facts[miss->join.sides[side].node].kind == SL_OPERATOR_SORT)
      sl_candidate_cut_operator(found, site->query, miss->join.sides[side].node, 1);
}

static void describe(SlCandidate *found, const Miss *miss) {
  const SlQuery *query = found->worst.query;
  SlSide side = miss->broadcast.side;
  const SlJoinSide *large = &miss->join.sides[!side];
  g_autofree char *small_name = sl_join_dup_side_name(&miss->join, query, side);
  g_autofree char *large_name = sl_join_dup_side_name(&miss->join, query, !side);
  g_autofree char *keys = sl_join_dup_keys(sl_site_get_node(&found->worst));
  g_autofree char *why = miss->late ? g_strdup(_("Adaptive execution switched to a broadcast only "
                                                 "after that shuffle had been written."))
                                    : sl_join_broadcast_dup_sentence(&miss->broadcast);
  SlSettings settings = sl_candidate_get_settings(found);

  sl_candidate_set_title(found, _("A join shuffles %s where it could broadcast %s"),
                         sl_candidate_bytes(found, "largeBytes", large->bytes).text,
                         sl_candidate_bytes(found, "smallBytes", miss->broadcast.bytes).text);
  sl_candidate_add_evidence(
      found, _("The join on %s in stage %d shuffled %s (%s, %s rows) to meet %s (%s, %s rows)."),
      keys, (int)found->worst.stage->id, large_name,
      sl_candidate_bytes(found, "largeBytes", large->bytes).text,
      sl_candidate_rows(found, "largeRows", large->rows).text, small_name,
      sl_candidate_bytes(found, "smallBytes", miss->broadcast.bytes).text,
      sl_candidate_rows(found, "smallRows", miss->join.sides[side].rows).text);
  sl_candidate_add_evidence(found, "%s", why);
  sl_broadcast_advise(found, &settings, &miss->broadcast, small_name);
}

static void check_plans(SlChecker *checker) {
  static const SlOperatorKind kinds[] = {
      SL_OPERATOR_SORT_MERGE_JOIN, SL_OPERATOR_SHUFFLED_HASH_JOIN, SL_OPERATOR_BROADCAST_HASH_JOIN};
  g_autoptr(SlCandidate) found = sl_candidate_new(checker, SL_FINDING_MISSED_BROADCAST);
  Miss miss, worst = {0};

  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
    for (SlSite site = {0}; sl_checker_next_operator(checker, kinds[i], 0, &site);)
      if (sl_stage_sum(site.stage, SL_TASK_SHUFFLE_READ_BYTES) >= MIN_SHUFFLE_BYTES &&
          read_miss(checker, &site, &miss) && !sl_checker_is_covered(checker, site.stage->index)) {
        cut_miss(found, &site, &miss);
        sl_candidate_cover(found, site.stage->index, SL_SYMPTOM(WASTED_SHUFFLE));
        if (sl_candidate_add_site(found, &site, 0))
          worst = miss;
      }
  found->symptoms = SL_SYMPTOM(SHUFFLE);
  if (!sl_candidate_matters(found))
    return;
  describe(found, &worst);
  sl_candidate_count_other_sites(found);
  sl_candidate_report(found);
}

void sl_check_missed_broadcast(SlChecker *checker) {
  check_plans(checker);
  sl_check_rdd_joins(checker);
}
