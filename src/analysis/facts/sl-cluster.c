#include "analysis/facts/sl-cluster.h"

#include "analysis/facts/sl-settings.h"
#include "analysis/facts/sl-steps.h"
#include "analysis/thresholds/sl-unit.h"

#define MIB (G_GINT64_CONSTANT(1) << 20)

/* Keeps sums of nonsense finite. */
#define LARGEST_BYTES (MIB << 30)
#define MOST_EXECUTORS 1e9

/* Spark's own figures: a container's least and usual overhead. */
#define LEAST_OVERHEAD (384 * MIB)
#define OVERHEAD_FACTOR 0.1
#define KUBERNETES_PYTHON_OVERHEAD_FACTOR 0.4

/* A heap that is this many times off its setting was sized before the setting was read. */
#define HEAP_MISMATCH 1.5

static gint64 get_bytes(const SlSettings *settings, const char *key) {
  return MIN(sl_settings_get_bytes(settings, key), LARGEST_BYTES);
}

static gint64 get_count(const SlSettings *settings, const char *key) {
  return MIN(sl_settings_get_number(settings, key), MOST_EXECUTORS);
}

static double get_fraction(const SlSettings *settings) {
  return CLAMP(sl_settings_get_number(settings, "spark.memory.fraction"), 0.01, 1);
}

/* The JVM of a shell or a script is often up before the program sets spark.driver.memory. */
static gint64 read_driver_heap(const SlSettings *settings) {
  const SlRun *run = settings->run;
  gint64 heap = get_bytes(settings, "spark.driver.memory");

  for (guint i = 0; i < run->n_executors; i++)
    if (run->executors[i].is_driver && run->executors[i].on_heap_bytes > 0) {
      double seen = MIN(run->executors[i].on_heap_bytes / get_fraction(settings), LARGEST_BYTES) +
                    SL_RESERVED_HEAP_BYTES;

      if (seen > heap * HEAP_MISMATCH || seen * HEAP_MISMATCH < heap)
        return seen;
    }
  return heap > 0 ? heap : 1024 * MIB;
}

static gint64 read_overhead(const SlSettings *settings, const SlPlatform *platform, gint64 heap) {
  gint64 set = get_bytes(settings, "spark.executor.memoryOverhead");
  double factor = sl_settings_get_number(settings, "spark.executor.memoryOverheadFactor");
  gint64 least = get_bytes(settings, "spark.executor.minMemoryOverhead");

  if (platform->manager == SL_MANAGER_LOCAL || platform->manager == SL_MANAGER_STANDALONE)
    return 0;
  if (set > 0)
    return set;
  if (factor <= 0)
    factor =
        platform->manager == SL_MANAGER_KUBERNETES &&
                (platform->language == SL_LANGUAGE_PYTHON || platform->language == SL_LANGUAGE_R)
            ? KUBERNETES_PYTHON_OVERHEAD_FACTOR
            : OVERHEAD_FACTOR;
  return CLAMP(heap * factor, least > 0 ? least : LEAST_OVERHEAD, LARGEST_BYTES);
}

/* Hadoop logs its built-in value where the cluster's is not on the class path. A container that was
 * granted in spite of the limit shows that. */
static gint64 read_container_limit(const SlRun *run, const SlPlatform *platform, gint64 container) {
  const char *text =
      sl_pairs_get(&run->config[SL_CONFIG_HADOOP], "yarn.scheduler.maximum-allocation-mb");
  double mib;

  if (platform->manager != SL_MANAGER_YARN || !text ||
      !sl_unit_parse(SL_UNIT_COUNT, text, &mib, NULL) || mib * MIB < container)
    return SL_UNKNOWN;
  return MIN(mib * MIB, LARGEST_BYTES);
}

static void read_memory(SlCluster *self, const SlSettings *settings, const SlPlatform *platform) {
  const SlRun *run = settings->run;
  gboolean local = platform->manager == SL_MANAGER_LOCAL;
  gint64 heap = get_bytes(settings, "spark.executor.memory"), storage = SL_UNKNOWN;

  self->driver_heap = read_driver_heap(settings);
  self->heap_key = local ? "spark.driver.memory" : "spark.executor.memory";
  self->heap = local ? self->driver_heap : heap > 0 ? heap : 1024 * MIB;
  self->overhead = read_overhead(settings, platform, self->heap);
  if (sl_settings_get_boolean(settings, "spark.memory.offHeap.enabled"))
    self->off_heap = sl_or_zero(get_bytes(settings, "spark.memory.offHeap.size"));
  self->python = get_bytes(settings, "spark.executor.pyspark.memory");
  self->container = self->heap + self->overhead + self->off_heap + sl_or_zero(self->python);
  self->container_limit = read_container_limit(run, platform, self->container);

  gint64 managed = MAX(self->heap - SL_RESERVED_HEAP_BYTES, 1) * get_fraction(settings);

  self->execution = MAX(self->off_heap > 0 ? self->off_heap : managed, 1);
  self->least_managed = SL_UNKNOWN;
  for (guint i = 0; i < run->n_executors; i++) {
    const SlExecutor *executor = &run->executors[i];
    gint64 bytes = executor->on_heap_bytes > 0 ? executor->on_heap_bytes : executor->storage_bytes;

    if (bytes > 0 && (!sl_known(self->least_managed) || bytes < self->least_managed))
      self->least_managed = bytes;
    if (bytes > 0 && executor->cores > 0)
      storage = MIN(bytes, LARGEST_BYTES);
  }
  self->storage = MIN((double)(sl_known(storage) ? storage : managed) * MAX(self->n_executors, 1),
                      (double)LARGEST_BYTES);
}

static void count_executors(SlCluster *self, const SlSettings *settings,
                            const SlPlatform *platform) {
  const SlRun *run = settings->run;
  gint64 most_cores = get_count(settings, "spark.cores.max");
  const char *host = NULL;

  self->dynamic = platform->manager != SL_MANAGER_LOCAL &&
                  sl_settings_get_boolean(settings, "spark.dynamicAllocation.enabled");
  self->n_asked = get_count(settings, "spark.executor.instances");
  if (self->dynamic)
    self->n_asked =
        MAX(MAX(self->n_asked, get_count(settings, "spark.dynamicAllocation.minExecutors")),
            get_count(settings, "spark.dynamicAllocation.initialExecutors"));
  else if (platform->vendor == SL_VENDOR_DATABRICKS)
    self->n_asked = get_count(settings, "spark.databricks.clusterUsageTags.clusterWorkers");
  else if (platform->manager == SL_MANAGER_STANDALONE)
    self->n_asked = most_cores > 0 ? most_cores / self->cores : SL_UNKNOWN;
  else if (platform->manager == SL_MANAGER_LOCAL)
    self->n_asked = 1;
  self->n_allowed =
      self->dynamic ? get_count(settings, "spark.dynamicAllocation.maxExecutors") : self->n_asked;

  for (guint i = 0; i < run->n_executors; i++)
    if (!run->executors[i].is_driver && *run->executors[i].host) {
      self->has_several_hosts |= host && !g_str_equal(host, run->executors[i].host);
      host = run->executors[i].host;
    }
}

SlCluster sl_cluster_read(const SlRun *run, const SlPlatform *platform, gint64 peak_cores) {
  SlSettings settings = sl_settings_of_run(run);
  SlCluster self = {.cores = MAX(sl_steps_get_usual_cores(run), 1)};

  self.n_executors = (peak_cores + self.cores - 1) / self.cores;
  self.accepted_ms = run->app.start_ms;
  for (guint i = 0; i < run->n_executors; i++)
    if (run->executors[i].is_driver)
      self.accepted_ms = MAX(self.accepted_ms, run->executors[i].added_ms);
  count_executors(&self, &settings, platform);
  read_memory(&self, &settings, platform);
  return self;
}

gint64 sl_cluster_get_largest_heap(const SlCluster *self) {
  if (!sl_known(self->container_limit))
    return SL_UNKNOWN;

  /* The overhead is taken to grow with the heap, as it does unless it is set. */
  double room = self->container_limit - self->off_heap - sl_or_zero(self->python);

  return MAX(room * self->heap / (self->heap + self->overhead), self->heap);
}
