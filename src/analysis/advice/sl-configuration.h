#pragma once

#include "analysis/sl-analysis.h"

#define SL_KEY_ADAPTIVE "spark.sql.adaptive.enabled"
#define SL_KEY_COALESCING "spark.sql.adaptive.coalescePartitions.enabled"
#define SL_KEY_INITIAL_PARTITIONS "spark.sql.adaptive.coalescePartitions.initialPartitionNum"
#define SL_KEY_LEAST_PARTITION "spark.sql.adaptive.coalescePartitions.minPartitionSize"
#define SL_KEY_PARALLELISM_FIRST "spark.sql.adaptive.coalescePartitions.parallelismFirst"
#define SL_KEY_ADVISORY_BYTES "spark.sql.adaptive.advisoryPartitionSizeInBytes"
#define SL_KEY_PARTITIONS "spark.sql.shuffle.partitions"
#define SL_KEY_SPLIT_BYTES "spark.sql.files.maxPartitionBytes"
#define SL_KEY_BYPASS_THRESHOLD "spark.shuffle.sort.bypassMergeThreshold"
#define SL_KEY_DYNAMIC "spark.dynamicAllocation.enabled"
#define SL_KEY_MOST_EXECUTORS "spark.dynamicAllocation.maxExecutors"

/* Spark refuses to start with any of these above the maximum. Ends with NULL. */
extern const char *const sl_executor_floor_keys[];

typedef enum {
  SL_OPTION_NEEDED,  /* against a failure: taken whatever it gains */
  SL_OPTION_FINDING, /* a finding's settings */
  SL_OPTION_TASK_COUNTS,
  SL_OPTION_SIZE,
  SL_OPTION_SHAPE, /* the same cores in smaller executors, so that each task has more memory */
  SL_OPTION_DEFAULT_HEAP,
  SL_OPTION_DYNAMIC,
  SL_OPTION_LESS_MEMORY,
} SlOptionKind;

/* Settings that are taken or left together. */
typedef struct {
  SlOptionKind kind;
  GArray *pairs;            /* of SlPair, which it owns */
  const SlFinding *finding; /* that it comes from, in any of the runs; or NULL */
  gint64 total_cores;       /* of the cluster, for SL_OPTION_SIZE */
  gboolean of_machines;     /* its one key is no Spark setting */
} SlOption;

SlOption *sl_option_new(SlOptionKind kind);
void sl_option_free(SlOption *self);
void sl_option_set(SlOption *self, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);
const char *sl_option_get(const SlOption *self, const char *key);

#define SL_MOST_CHOICES 48

/* A set of changes to a job's settings: for each choice an option, which is lent, or NULL. */
typedef struct {
  const SlOption *options[SL_MOST_CHOICES];
} SlConfiguration;

/* The option whose value for the key holds, or NULL: the last, but for memory the largest. */
const SlOption *sl_configuration_find(const SlConfiguration *self, const char *key);
const SlOption *sl_configuration_find_kind(const SlConfiguration *self, SlOptionKind kind);

/* NULL if it leaves the key alone. */
const char *sl_configuration_get(const SlConfiguration *self, const char *key);

/* A size, count or switch as a number; unchanged if it leaves the key alone. */
double sl_configuration_get_amount(const SlConfiguration *self, const char *key, double unchanged);

/* The same for a value; -1 for NULL, "off" and any other text. */
double sl_setting_read_amount(const char *key, const char *value);
