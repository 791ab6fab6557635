#include "analysis/findings/sl-remedies.h"
#include "analysis/plan/sl-operator-text.h"
#include "analysis/plan/sl-stage-plan.h"

#include <glib/gi18n.h>
#include <math.h>

/* Past this many times the partitions, the figures say more about a hot key than about the count.
 */
#define LARGEST_FACTOR 64

static void advise_memory(SlCandidate *found, double factor) {
  const SlCluster *cluster = &found->facts->cluster;
  gint64 largest = sl_cluster_get_largest_heap(cluster);

  if (sl_vendor_sizes_executors(found->facts->platform.vendor))
    sl_candidate_add_remedy(found, SL_REMEDY_CLUSTER,
                            _("Or choose workers with more memory for each core."));
  else if (cluster->off_heap > 0)
    sl_candidate_add_remedy(found, SL_REMEDY_CLUSTER,
                            _("Or raise spark.memory.offHeap.size to about %s: tasks work in that "
                              "pool, and more heap would not reach them."),
                            sl_format_bytes(cluster->off_heap * factor).text);
  else if (!sl_known(largest) || cluster->heap * factor <= largest)
    sl_candidate_add_remedy(found, SL_REMEDY_CLUSTER, _("Or raise %s to about %s."),
                            cluster->heap_key, sl_format_bytes(cluster->heap * factor).text);
}

static void advise(SlCandidate *found, const SlStage *stage) {
  const SlCluster *cluster = &found->facts->cluster;
  gint64 memory = sl_facts_get_task_memory(found->facts, stage);
  gint64 slots = sl_checker_get_slots(found->checker, stage->index);
  double need = found->facts->stages[stage->index].spill.need_bytes / stage->tasks.n;
  double factor = CLAMP(need / (SL_TASK_MEMORY_FILL * memory), 2, LARGEST_FACTOR);
  gint64 n_tasks = (gint64)ceil(stage->tasks.n * factor / slots) * slots;

  sl_candidate_add_evidence(found,
                            cluster->off_heap > 0
                                ? _("A task has about %s of off-heap execution memory.")
                                : _("A task has about %s of execution memory."),
                            sl_candidate_bytes(found, "taskMemoryBytes", memory).text);
  if (sl_stage_sum(stage, SL_TASK_MEMORY_SPILL_BYTES) > 0)
    sl_candidate_add_evidence(found, _("It needed about %s."), sl_format_bytes(need).text);
  /* A shuffle before the step that spills would cost more than the spill does. */
  if (sl_remedy_count_reachable_tasks(found->facts, stage, n_tasks) < n_tasks) {
    found->by_settings = cluster->off_heap == 0 && sl_remedy_heap(found, cluster->heap * factor);
    if (cluster->off_heap > 0)
      advise_memory(found, factor);
    return;
  }
  sl_candidate_add_remedy(found, SL_REMEDY_SETTING, _("Make the partitions small enough to fit."));
  sl_remedy_task_count(found, stage, n_tasks);
  advise_memory(found, factor);
}

static void report(SlCandidate *found) {
  const SlRun *run = found->run;
  const SlStage *stage = found->worst.stage;
  g_autofree char *name = sl_stage_dup_id_and_label(run, stage);
  gint64 held = stage->totals.sum[SL_TASK_MEMORY_SPILL_BYTES];
  SlFigure spilled = sl_candidate_bytes(found, "stageSpillBytes", found->worst_weight);

  sl_candidate_set_title(found, _("%s spilled to disk"),
                         sl_candidate_bytes(found, "spillBytes", found->total_weight).text);
  if (held > 0)
    sl_candidate_add_evidence(found, _("Stage %s spilled %s to disk, which was %s in memory."),
                              name, spilled.text,
                              sl_candidate_bytes(found, "memorySpillBytes", held).text);
  else
    sl_candidate_add_evidence(found, _("Stage %s spilled %s to disk."), name, spilled.text);
  found->node = sl_stage_find_spilling_operator(run, stage);
  if (found->node != SL_NONE) {
    g_autofree char *title =
        sl_plan_node_dup_title(&run->queries[stage->query]->final_plan->nodes[found->node]);

    sl_candidate_add_evidence(found, _("The operator that spilled most is %s."), title);
  }
  advise(found, stage);
  sl_candidate_count_other_sites(found);
  sl_candidate_report(found);
}

void sl_check_spill(SlChecker *checker) {
  g_autoptr(SlCandidate) found = sl_candidate_new(checker, SL_FINDING_SPILL);
  double least = sl_checker_get_threshold(checker, "spill.min-bytes");

  for (guint i = 0; i < checker->run->n_stages; i++) {
    const SlStage *stage = checker->run->stages[i];
    gint64 bytes = stage->totals.sum[SL_TASK_DISK_SPILL_BYTES];

    if (bytes < MAX(least, 1) || sl_checker_is_covered(checker, i))
      continue;
    sl_change_cut_stage(found->change, i, (gint64)checker->facts->stages[i].spill.cost_ms);
    sl_candidate_cover(found, i, SL_SYMPTOM(GC));
    if (stage->tasks.n >= sl_checker_get_useful_slots(checker, i))
      sl_candidate_cover(found, i, SL_SYMPTOM(LOW_PARALLELISM));
    sl_candidate_add_stage(found, stage, bytes);
  }
  if (sl_candidate_matters(found))
    report(found);
}
