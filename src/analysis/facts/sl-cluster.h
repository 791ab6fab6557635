#pragma once

#include "analysis/facts/sl-platform.h"

/* A new context waits this long at most for the executors that it asked for. */
#define SL_REGISTRATION_WAIT_MS 30000

/* What Spark keeps of every heap for itself. */
#define SL_RESERVED_HEAP_BYTES (300 << 20)

/* The executors and their memory. In local mode the driver is the one executor. Sizes are in bytes
 * and for one executor; what the log does not tell is SL_UNKNOWN. */
typedef struct {
  gint64 cores;       /* at least 1 */
  gint64 n_executors; /* the most that offered slots at once */
  gint64 n_asked;     /* for at the start */
  gint64 n_allowed;   /* by dynamic allocation; without it, n_asked */
  gboolean dynamic;   /* Spark adds and releases executors itself */
  gboolean has_several_hosts;
  gint64 accepted_ms; /* when the manager had taken the application on, and the driver registered */

  const char *heap_key;   /* the setting for the JVMs that run tasks */
  gint64 heap;            /* always known, as Spark has a default */
  gint64 overhead;        /* 0 where no container holds the executor to a size */
  gint64 off_heap;        /* 0 if it is off */
  gint64 python;          /* the workers' own limit */
  gint64 container;       /* all of the above */
  gint64 container_limit; /* the largest that the cluster manager grants */

  /* What Spark manages for execution and storage: off the heap if that is on, else on it. */
  gint64 execution;
  gint64 storage; /* for caches, over all executors */
  gint64 driver_heap;
  gint64 least_managed; /* on the driver or any executor, which a broadcast has to fit */
} SlCluster;

SlCluster sl_cluster_read(const SlRun *run, const SlPlatform *platform, gint64 peak_cores);

/* The largest heap that the cluster manager would grant beside the other pools, or SL_UNKNOWN. */
gint64 sl_cluster_get_largest_heap(const SlCluster *self);
