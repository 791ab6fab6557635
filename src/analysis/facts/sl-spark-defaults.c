#include "analysis/facts/sl-spark-defaults.h"

#define AQE "spark.sql.adaptive."
#define DYNAMIC "spark.dynamicAllocation."

#define LOCAL (1 << SL_MANAGER_LOCAL)
#define STANDALONE (1 << SL_MANAGER_STANDALONE)
#define YARN (1 << SL_MANAGER_YARN)
#define KUBERNETES (1 << SL_MANAGER_KUBERNETES)
#define MESOS (1 << SL_MANAGER_MESOS)

/* The entries of one key are together, oldest first. */
static const SlSparkDefault DEFAULTS[] = {
    {AQE "enabled", 0, "false"},
    {AQE "enabled", 302, "true"},
    {AQE "advisoryPartitionSizeInBytes", 300, "64m"},
    {AQE "autoBroadcastJoinThreshold", 302, NULL},
    {AQE "coalescePartitions.enabled", 300, "true"},
    {AQE "coalescePartitions.initialPartitionNum", 300, NULL},
    {AQE "coalescePartitions.minPartitionNum", 300, NULL},
    {AQE "coalescePartitions.minPartitionSize", 302, "1m"},
    {AQE "coalescePartitions.parallelismFirst", 302, "true"},
    {AQE "forceOptimizeSkewedJoin", 303, "false"},
    {AQE "localShuffleReader.enabled", 300, "true"},
    {AQE "maxShuffledHashJoinLocalMapThreshold", 302, "0"},
    {AQE "nonEmptyPartitionRatioForBroadcastJoin", 300, "0.2"},
    {AQE "optimizeSkewsInRebalancePartitions.enabled", 302, "true"},
    {AQE "skewJoin.enabled", 300, "true"},
    {AQE "skewJoin.skewedPartitionFactor", 300, "5"},
    {AQE "skewJoin.skewedPartitionThresholdInBytes", 300, "256m"},
    {AQE "streaming.stateless.enabled", 401, "true"},

    {"spark.sql.ansi.enabled", 300, "false"},
    {"spark.sql.ansi.enabled", 400, "true"},
    {"spark.sql.autoBroadcastJoinThreshold", 0, "10m"},
    {"spark.sql.broadcastTimeout", 0, "300", "s"},
    {"spark.sql.codegen.wholeStage", 0, "true"},
    {"spark.sql.exchange.reuse", 0, "true"},
    {"spark.sql.execution.arrow.pyspark.enabled", 300, "false"},
    {"spark.sql.execution.pythonUDF.arrow.enabled", 304, "false"},
    {"spark.sql.files.maxPartitionBytes", 0, "128m"},
    {"spark.sql.files.minPartitionNum", 301, NULL},
    {"spark.sql.files.maxPartitionNum", 305, NULL},
    {"spark.sql.files.openCostInBytes", 0, "4m"},
    {"spark.sql.join.preferSortMergeJoin", 0, "true"},
    {"spark.sql.maxBroadcastTableSize", 401, "8g"},
    {"spark.sql.optimizer.dynamicPartitionPruning.enabled", 300, "true"},
    {"spark.sql.optimizer.dynamicPartitionPruning.reuseBroadcastOnly", 300, "true"},
    {"spark.sql.optimizer.canChangeCachedPlanOutputPartitioning", 302, "false"},
    {"spark.sql.orc.enableVectorizedReader", 203, "true"},
    {"spark.sql.orc.filterPushdown", 0, "false"},
    {"spark.sql.orc.filterPushdown", 204, "true"},
    {"spark.sql.parquet.enableVectorizedReader", 0, "true"},
    {"spark.sql.parquet.filterPushdown", 0, "true"},
    {"spark.sql.shuffle.partitions", 0, "200"},
    {"spark.sql.sortMergeJoinExec.buffer.in.memory.threshold", 0, "2147483632"},
    {"spark.sql.sortMergeJoinExec.buffer.spill.threshold", 0, "2147483647"},
    {"spark.sql.sources.parallelPartitionDiscovery.threshold", 0, "32"},
    {"spark.sql.windowExec.buffer.in.memory.threshold", 0, "4096"},

    {DYNAMIC "enabled", 0, "false", NULL, LOCAL, TRUE},
    {DYNAMIC "executorAllocationRatio", 204, "1"},
    {DYNAMIC "executorIdleTimeout", 0, "60s", "s", LOCAL, TRUE},
    {DYNAMIC "initialExecutors", 0, NULL, NULL, LOCAL, TRUE},
    {DYNAMIC "maxExecutors", 0, NULL, NULL, LOCAL, TRUE},
    {DYNAMIC "minExecutors", 0, "0", NULL, LOCAL, TRUE},
    {DYNAMIC "schedulerBacklogTimeout", 0, "1s", "s"},
    {DYNAMIC "shuffleTracking.enabled", 300, "false"},
    {DYNAMIC "shuffleTracking.enabled", 304, "true"},

    {"spark.cores.max", 0, NULL, NULL, LOCAL | YARN | KUBERNETES, TRUE},
    {"spark.decommission.enabled", 301, "false", NULL, LOCAL | YARN | MESOS},
    {"spark.decommission.enabled", 304, "false", NULL, LOCAL | MESOS},
    {"spark.driver.maxResultSize", 0, "1g"},
    {"spark.driver.memory", 0, "1g", "m", 0, TRUE},
    {"spark.driver.memoryOverhead", 203, NULL, "m", LOCAL | STANDALONE, TRUE},
    {"spark.eventLog.logBlockUpdates.enabled", 203, "false"},
    {"spark.eventLog.logStageExecutorMetrics", 300, "false"},
    {"spark.excludeOnFailure.enabled", 301, "false"},
    {"spark.executor.cores", 0, NULL, NULL, LOCAL, TRUE},
    {"spark.executor.heartbeatInterval", 0, "10s"},
    {"spark.executor.instances", 0, NULL, NULL, LOCAL | STANDALONE | MESOS, TRUE},
    {"spark.executor.memory", 0, "1g", "m", LOCAL, TRUE},
    {"spark.executor.memoryOverhead", 203, NULL, "m", LOCAL | STANDALONE, TRUE},
    {"spark.executor.memoryOverheadFactor", 303, NULL, NULL, LOCAL | STANDALONE, TRUE},
    {"spark.executor.minMemoryOverhead", 400, "384m", "m", LOCAL | STANDALONE, TRUE},
    {"spark.executor.metrics.pollingInterval", 300, "0"},
    {"spark.executor.processTreeMetrics.enabled", 300, "false"},
    {"spark.executor.pyspark.memory", 204, NULL, "m"},
    {"spark.kryoserializer.buffer.max", 0, "64m", "m"},
    {"spark.locality.wait", 0, "3s", NULL, LOCAL},
    {"spark.memory.fraction", 0, "0.6"},
    {"spark.memory.offHeap.enabled", 0, "false"},
    {"spark.memory.offHeap.size", 0, "0"},
    {"spark.memory.storageFraction", 0, "0.5"},
    {"spark.network.timeout", 0, "120s", "s"},
    {"spark.python.worker.reuse", 0, "true"},
    {"spark.reducer.maxSizeInFlight", 0, "48m", "m"},
    {"spark.rpc.message.maxSize", 0, "128"},
    {"spark.scheduler.mode", 0, "FIFO"},
    {"spark.shuffle.compress", 0, "true"},
    {"spark.shuffle.file.buffer", 0, "32k", "k"},
    {"spark.shuffle.io.maxRetries", 0, "3"},
    {"spark.shuffle.service.enabled", 0, "false"},
    {"spark.shuffle.sort.bypassMergeThreshold", 0, "200"},
    {"spark.shuffle.spill.compress", 0, "true"},
    {"spark.speculation", 0, "false", NULL, LOCAL},
    {"spark.speculation.multiplier", 0, "1.5"},
    {"spark.speculation.multiplier", 400, "3"},
    {"spark.speculation.quantile", 0, "0.75"},
    {"spark.speculation.quantile", 400, "0.9"},
    {"spark.storage.decommission.enabled", 301, "false", NULL, LOCAL | YARN | MESOS},
    {"spark.storage.decommission.enabled", 304, "false", NULL, LOCAL | MESOS},
    {"spark.storage.decommission.shuffleBlocks.enabled", 301, "false"},
    {"spark.storage.decommission.shuffleBlocks.enabled", 304, "true"},
    {"spark.task.cpus", 0, "1"},
    {"spark.task.maxFailures", 0, "4"},
};

static const struct {
  SlVendor vendor;
  const char *key;
  int since;
  const char *value;
} VENDOR_DEFAULTS[] = {
    {SL_VENDOR_DATABRICKS, AQE "enabled", 300, "true"},
    {SL_VENDOR_DATABRICKS, "spark.databricks.adaptive.autoBroadcastJoinThreshold", 300, "30m"},
    {SL_VENDOR_EMR, AQE "enabled", 300, "true"},
    {SL_VENDOR_GLUE, AQE "enabled", 303, "true"},
};

static const struct {
  const char *key, *old_names[3];
} OLD_NAMES[] = {
    {"spark.driver.memoryOverhead", {"spark.yarn.driver.memoryOverhead"}},
    {"spark.excludeOnFailure.enabled", {"spark.blacklist.enabled"}},
    {"spark.executor.memoryOverhead", {"spark.yarn.executor.memoryOverhead"}},
    {"spark.executor.memoryOverheadFactor",
     {"spark.kubernetes.memoryOverheadFactor", "spark.yarn.executor.memoryOverheadFactor"}},
    {AQE "advisoryPartitionSizeInBytes", {AQE "shuffle.targetPostShuffleInputSize"}},
    {"spark.sql.execution.arrow.pyspark.enabled", {"spark.sql.execution.arrow.enabled"}},
};

static gpointer index_defaults(gpointer unused) {
  GHashTable *oldest = g_hash_table_new(g_str_hash, g_str_equal);

  for (guint i = G_N_ELEMENTS(DEFAULTS); i-- > 0;)
    g_hash_table_insert(oldest, (gpointer)DEFAULTS[i].key, (gpointer)&DEFAULTS[i]);
  return oldest;
}

const SlSparkDefault *sl_spark_default_find(const char *key, int version) {
  static GOnce once = G_ONCE_INIT;
  const SlSparkDefault *entry = g_hash_table_lookup(g_once(&once, index_defaults, NULL), key);

  while (entry && entry + 1 < DEFAULTS + G_N_ELEMENTS(DEFAULTS) && g_str_equal(entry[1].key, key) &&
         (version == 0 || entry[1].since <= version))
    entry++;
  return entry;
}

const char *sl_vendor_default_find(const SlRun *run, const char *key) {
  for (guint i = 0; i < G_N_ELEMENTS(VENDOR_DEFAULTS); i++)
    if (g_str_equal(VENDOR_DEFAULTS[i].key, key) &&
        (run->app.version == 0 || run->app.version >= VENDOR_DEFAULTS[i].since) &&
        sl_run_get_vendor(run) == VENDOR_DEFAULTS[i].vendor)
      return VENDOR_DEFAULTS[i].value;
  return NULL;
}

const char *sl_spark_default_get_old_name(const char *key, guint nth) {
  for (guint i = 0; i < G_N_ELEMENTS(OLD_NAMES); i++)
    if (g_str_equal(OLD_NAMES[i].key, key))
      return nth < G_N_ELEMENTS(OLD_NAMES[i].old_names) ? OLD_NAMES[i].old_names[nth] : NULL;
  return NULL;
}
