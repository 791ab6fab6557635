#pragma once

#include "analysis/replay/sl-allocation.h"
#include "analysis/replay/sl-graph.h"
#include "analysis/replay/sl-workload.h"

/* An episode as it was played. */
typedef struct {
  double duration_ms;
  double added_work_ms; /* the core time that edits add to its tasks */
  SlHolding holding;    /* only under dynamic allocation */
} SlPlayedEpisode;

/* The one model behind every prediction: the recorded tasks, scheduled again on the recorded slots
 * in the order of the graph, with the driver's recorded gaps. Any thread may play it. */
typedef struct {
  const SlRun *run;
  SlGraph graph;
  SlStageWork *work; /* by stage */
  SlSupply supply;
  GArray *capacity;           /* of SlStep: the cores that executors had */
  GArray *usable;             /* the supply's, less the slots of tasks that outlived their stage */
  gint64 peak_cores;          /* of capacity */
  gint64 slots;               /* tasks that could run at once, at the peak; at least 1 */
  gint64 *wall_ms;            /* by stage */
  SlPlayedEpisode *unchanged; /* by episode */
  double *crowding; /* by episode: the share of its cores that all its tasks at once would take */
  gint64 *idle_before_ms; /* by episode: the time before it in which no stage ran */
  double duration_ms;     /* unchanged */
} SlReplay;

typedef struct {
  double duration_ms;
  double core_ms; /* allocated */
} SlPrediction;

/* allocated may be empty; the cluster is then taken to be as wide as the tasks ever were. */
SlReplay *sl_replay_new(const SlRun *run, SlSteps allocated);
void sl_replay_free(SlReplay *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlReplay, sl_replay_free)

/* Whether it is within 10% of the real run. If not, nothing that it predicts may be shown. */
gboolean sl_replay_fits(const SlReplay *self);

/* The stage's part of the time in which stages ran; see sl_wall_clock_divide(). */
static inline gint64 sl_replay_get_wall_ms(const SlReplay *self, guint stage) {
  return self->wall_ms[stage];
}

/* The most slots there were while the stage launched tasks; at least 1. */
gint64 sl_replay_get_slots(const SlReplay *self, guint stage);

/* The slots it could have had with enough tasks: more than that only where executors came while it
 * ran, or dynamic allocation would have given them. */
gint64 sl_replay_get_possible_slots(const SlReplay *self, guint stage);

/* See sl_wall_clock_new_critical_path(). */
GArray *sl_replay_new_critical_path(const SlReplay *self);

/* With these changes, on a cluster with scale times the cores. Only what they touch is replayed.
 * Under dynamic allocation, the maximum number of executors becomes scale times their peak. */
SlPrediction sl_replay_predict(const SlReplay *self, const SlChange *const *changes,
                               guint n_changes, double scale);

/* From 0 to the run's duration. */
gint64 sl_replay_get_saving(const SlReplay *self, const SlChange *const *changes, guint n_changes);
