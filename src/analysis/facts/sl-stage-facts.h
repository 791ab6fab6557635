#pragma once

#include "analysis/facts/sl-operator-index.h"
#include "analysis/facts/sl-platform.h"

/* What decided how many tasks a stage has. */
typedef enum {
  SL_SPLIT_UNKNOWN,
  SL_SPLIT_FILES,            /* a file scan: spark.sql.files.maxPartitionBytes */
  SL_SPLIT_HADOOP,           /* textFile() and its like: blocks, files and minPartitions */
  SL_SPLIT_READER,           /* a Hive table's or a connector's own splits */
  SL_SPLIT_JDBC,             /* the numPartitions option */
  SL_SPLIT_SLICES,           /* parallelize(), range() or local rows */
  SL_SPLIT_CACHE,            /* the partitions of cached or checkpointed data */
  SL_SPLIT_SHUFFLE_SETTING,  /* spark.sql.shuffle.partitions */
  SL_SPLIT_ADAPTIVE,         /* adaptive execution coalesced a shuffle */
  SL_SPLIT_REPARTITION,      /* repartition(n) */
  SL_SPLIT_RDD_SHUFFLE,      /* the partitioner of reduceByKey() and its like */
  SL_SPLIT_COALESCE,         /* coalesce(n) */
  SL_SPLIT_SINGLE_PARTITION, /* an operator needs all rows in one place */
} SlSplitOrigin;

/* What a stage is for. */
typedef enum {
  SL_STAGE_WORK,
  SL_STAGE_WRITE,
  SL_STAGE_LISTING,
  SL_STAGE_FOOTERS,     /* reads the schema that Parquet or ORC files store */
  SL_STAGE_HEADER,      /* reads the first line of a CSV file */
  SL_STAGE_INFERENCE,   /* reads rows only to guess their schema */
  SL_STAGE_LIMIT_PROBE, /* tries some partitions for take() or show() */
  SL_STAGE_SAMPLING,    /* runs a sort's input to choose its ranges */
} SlStageRole;

/* What a stage's tasks hold in execution memory, and what it costs when that does not fit. */
typedef struct {
  double need_bytes; /* over all tasks; 0 if the log does not tell */
  double cost_ms;    /* of task time: what its spill cost, or what one would */
  gboolean usual;    /* a task that has no hot key spilled */
} SlSpill;

/* Partitions differ, so the mean one should fill only this much of a task's memory. */
#define SL_TASK_MEMORY_FILL 0.7

typedef struct {
  SlStageRole role;
  SlSplitOrigin origin;
  int origin_node;         /* the scan, shuffle or coalesce responsible, or SL_NONE */
  const SlRdd *origin_rdd; /* likewise, or NULL */
  const SlRdd *cache;      /* the persisted RDD nearest its end, or NULL */
  guint64 operators;       /* an SL_OPERATOR_BIT for each kind that it ran */
  int source;              /* the data set that it read most of, or SL_NONE */
  guint n_sources;
  gboolean reads_files; /* or a table */
  gboolean runs_python;
  gboolean counts_cpu; /* Spark saw its CPU time: no Python, R, pipe or GPU did the work */
  gboolean cold;       /* its first tasks were the first of their kind on their executors */
  gint64 warm_up_ms;   /* what each task of its first wave lost to that */
  /* Where most tasks of a scan got no rows, the mean run time of those; otherwise 0. */
  double empty_task_ms;
  SlSpill spill;
} SlStageFacts;

/* Fills in all but source, n_sources, cold, warm_up_ms and spill. */
void sl_stage_facts_read(SlStageFacts *self, const SlOperatorIndex *operators,
                         const SlPlatform *platform, const SlStage *stage);

/* The first of its RDDs with one of these names or scopes, or NULL. */
const SlRdd *sl_stage_find_rdd(const SlStage *stage, const char *const *names_or_scopes);

/* Whether an RDD reads files through one of Hadoop's input formats. Its name is then their path. */
gboolean sl_rdd_reads_hadoop_files(const SlRdd *rdd);

/* Spark's own helper stages say nothing about how the user's work is divided. */
static inline gboolean sl_stage_role_is_work(SlStageRole role) {
  return role == SL_STAGE_WORK || role == SL_STAGE_WRITE || role == SL_STAGE_SAMPLING;
}
