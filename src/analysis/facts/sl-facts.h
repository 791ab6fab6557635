#pragma once

#include "analysis/facts/sl-cluster.h"
#include "analysis/facts/sl-code.h"
#include "analysis/facts/sl-data-set.h"
#include "analysis/facts/sl-settings.h"
#include "analysis/facts/sl-stage-facts.h"
#include "analysis/facts/sl-steps.h"
#include "base/sl-int-map.h"

/* What is established once about a run, for every check and view to ask. It needs only the run,
 * which must outlive it, and never changes once made. Its names are in the maker's locale. */
typedef struct {
  const SlRun *run;
  SlPlatform platform;
  SlCluster cluster;
  SlCode code;
  SlOperatorIndex operators;
  SlStageFacts *stages; /* one for each of the run's */
  GPtrArray
      *data_sets; /* of SlDataSet: sources and targets in the order of first use, then caches */
  double task_overhead_ms; /* what it costs in this run to launch a task that does nothing */

  SlSteps allocated; /* lent */
  SlIntMap writers;  /* private: by RDD id, the stage that first wrote it to a shuffle */
  gint64 *warm_ms;   /* private: see sl_facts_is_cold() */
} SlFacts;

/* allocated is the cores that executors offered, and must outlive it. */
SlFacts *sl_facts_new(const SlRun *run, SlSteps allocated);
void sl_facts_free(SlFacts *self);

/* NULL for SL_NONE. */
static inline const SlDataSet *sl_facts_get_data_set(const SlFacts *self, int index) {
  return index == SL_NONE ? NULL : self->data_sets->pdata[index];
}

/* The data set that a stage read most of, or NULL. */
static inline const SlDataSet *sl_facts_get_source(const SlFacts *self, const SlStage *stage) {
  return sl_facts_get_data_set(self, self->stages[stage->index].source);
}

/* The stage that wrote the nth shuffle that this one reads, even if its own job skipped it; or
 * NULL. */
const SlStage *sl_facts_find_parent(const SlFacts *self, const SlStage *stage, guint nth);

/* The execution memory of one of a stage's tasks. At least 1. */
gint64 sl_facts_get_task_memory(const SlFacts *self, const SlStage *stage);

/* Whether a task that read this many shuffled rows holds a hot key, which no count divides. */
gboolean sl_stage_task_is_hot(const SlStage *stage, gint64 n_rows_read);

/* The user's call that a stage ran for, or NULL. */
const SlCodeSite *sl_facts_get_code(const SlFacts *self, const SlStage *stage);

/* The nearest that the log comes to the stage's place in the user's program: "reduceByKey at
 * etl.py:12", "LogisticRegression", "show()". NULL if it has nothing. */
char *sl_facts_dup_stage_code(const SlFacts *self, const SlStage *stage);

/* Whether a task that was launched then was among the first of its kind on its executor. */
gboolean sl_facts_is_cold(const SlFacts *self, const SlStage *stage, int executor,
                          gint64 launch_ms);

/* Whether the stage's cache holds the JVM's objects. A DataFrame's is columnar, Python's pickled.
 */
gboolean sl_facts_caches_objects(const SlFacts *self, const SlStage *stage);

/* The most bytes of files that Spark gave one task of a file scan, were they splittable. */
gint64 sl_facts_get_split_bytes(const SlFacts *self, const SlStage *stage, gint64 bytes,
                                gint64 n_files);
