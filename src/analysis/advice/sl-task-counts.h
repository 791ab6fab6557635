#pragma once

#include "analysis/advice/sl-configuration.h"
#include "analysis/replay/sl-change.h"

/* How many tasks each stage of a run would have under other settings, on another number of cores.
 * It follows Spark's rules for packing files and for merging shuffle partitions. */
typedef struct _SlTaskCounts SlTaskCounts;

SlTaskCounts *sl_task_counts_new(const SlAnalysis *analysis);
void sl_task_counts_free(SlTaskCounts *self);

/* Whether the key is one of the settings that it follows. */
gboolean sl_task_counts_follow(const char *key);

/* The count of each stage as it ran. Lent. */
const gint64 *sl_task_counts_get_logged(const SlTaskCounts *self);

/* The count of each stage, for g_free(). scale is the cores over the run's own. */
gint64 *sl_task_counts_predict(const SlTaskCounts *self, const SlConfiguration *configuration,
                               double scale);

/* Edits the change so that the stage's work is done by n_tasks, which spill for that much
 * longer. */
void sl_task_counts_edit(const SlTaskCounts *self, SlChange *change, const SlStage *stage,
                         gint64 n_tasks, double scale, double spill_ms);

/* By stage, the task milliseconds saved in writing a shuffle that crosses the bypass threshold,
 * with those counts. Negative for a loss. */
gint64 *sl_task_counts_predict_writing(const SlTaskCounts *self,
                                       const SlConfiguration *configuration, const gint64 *counts);
