#include "analysis/findings/sl-candidate.h"

#include "analysis/facts/sl-costs.h"
#include "analysis/plan/sl-measure.h"
#include "base/sl-format.h"

#include <glib/gi18n.h>

#define MAX_SHOWN_CHARS 80

typedef struct {
  SlChecker *checker;
  SlSettings settings;
  SlCandidate *found;
  guint n_problems;
  char *first_key;
} Review;

static const struct {
  const char *key;
  int since;
  const char *successor; /* which takes the same value; NULL if there is none */
} retired[] = {
    {"spark.akka.frameSize", 200, "spark.rpc.message.maxSize"},
    {"spark.blacklist.enabled", 301, "spark.excludeOnFailure.enabled"},
    {"spark.shuffle.consolidateFiles", 106, NULL},
    {"spark.shuffle.memoryFraction", 300, NULL},
    {"spark.sql.adaptive.coalescePartitions.minPartitionNum", 302, NULL},
    {"spark.sql.adaptive.shuffle.targetPostShuffleInputSize", 300,
     "spark.sql.adaptive.advisoryPartitionSizeInBytes"},
    {"spark.sql.execution.arrow.enabled", 300, "spark.sql.execution.arrow.pyspark.enabled"},
    {"spark.sql.tungsten.enabled", 106, NULL},
    {"spark.storage.memoryFraction", 300, NULL},
    {"spark.yarn.driver.memoryOverhead", 203, "spark.driver.memoryOverhead"},
    {"spark.yarn.executor.memoryOverhead", 203, "spark.executor.memoryOverhead"},
};

/* On by default, and slower off in the stages that ran such an operator. The shares are of the
 * work that it slows there, and the cost is for each of their tasks. */
static const struct {
  const char *key;
  SlOperatorKind kind; /* SL_OPERATOR_OTHER for any */
  SlDataFormat format; /* of the stage's source, or SL_FORMAT_UNKNOWN for any */
  double share, task_ms;
  const char *effect;
} switches[] = {
    {"spark.sql.codegen.wholeStage", SL_OPERATOR_OTHER, SL_FORMAT_UNKNOWN, 0.5, 0,
     N_("With %s off, rows pass through each operator one call at a time.")},
    {"spark.sql.exchange.reuse", SL_OPERATOR_SHUFFLE, SL_FORMAT_UNKNOWN, 0, 0,
     N_("With %s off, identical shuffles and broadcasts are each computed anew.")},
    {"spark.sql.parquet.filterPushdown", SL_OPERATOR_FILTER, SL_FORMAT_PARQUET, 0, 0,
     N_("With %s off, scans cannot skip row groups.")},
    {"spark.sql.orc.filterPushdown", SL_OPERATOR_FILTER, SL_FORMAT_ORC, 0, 0,
     N_("With %s off, scans cannot skip row groups.")},
    {"spark.sql.parquet.enableVectorizedReader", SL_OPERATOR_SCAN, SL_FORMAT_PARQUET, 0.4, 0,
     N_("With %s off, Parquet is decoded row by row.")},
    {"spark.sql.orc.enableVectorizedReader", SL_OPERATOR_SCAN, SL_FORMAT_ORC, 0.4, 0,
     N_("With %s off, ORC is decoded row by row.")},
    {"spark.shuffle.compress", SL_OPERATOR_SHUFFLE, SL_FORMAT_UNKNOWN, 0, 0,
     N_("With %s off, shuffles write and send several times the bytes.")},
    {"spark.python.worker.reuse", SL_OPERATOR_PYTHON_ROWS, SL_FORMAT_UNKNOWN, 0, 50,
     N_("With %s off, every task starts a new Python process.")},
};

/* Spark ignores a key that it does not know. These are the ones that people type most. */
static const char *const common_keys[] = {
    "spark.default.parallelism",
    "spark.driver.maxResultSize",
    "spark.driver.memory",
    "spark.driver.memoryOverhead",
    "spark.dynamicAllocation.enabled",
    "spark.dynamicAllocation.maxExecutors",
    "spark.dynamicAllocation.minExecutors",
    "spark.executor.cores",
    "spark.executor.instances",
    "spark.executor.memory",
    "spark.executor.memoryOverhead",
    "spark.memory.fraction",
    "spark.network.timeout",
    "spark.serializer",
    "spark.speculation",
    "spark.sql.adaptive.enabled",
    "spark.sql.adaptive.coalescePartitions.enabled",
    "spark.sql.adaptive.skewJoin.enabled",
    "spark.sql.autoBroadcastJoinThreshold",
    "spark.sql.broadcastTimeout",
    "spark.sql.files.maxPartitionBytes",
    "spark.sql.shuffle.partitions",
};

static SlCandidate *add_problem(Review *self, const char *key) {
  if (self->n_problems++ == 0) {
    self->first_key = sl_format_one_line(key, MAX_SHOWN_CHARS);
    sl_candidate_set_subject(self->found, SL_SUBJECT_SETTING, key);
  }
  return self->found;
}

/* Moves a value to the key that Spark reads, unless that has its own. */
static void advise_rename(Review *self, const char *key, const char *proper) {
  if (sl_run_get_setting(self->settings.run, self->settings.query, self->settings.job, proper)) {
    sl_candidate_add_remedy(self->found, SL_REMEDY_SETTING, _("Remove %s."), key);
    return;
  }
  sl_candidate_add_remedy(self->found, SL_REMEDY_SETTING, _("Replace %s with %s."), key, proper);
  sl_candidate_advise(self->found, &self->settings, proper, "%s",
                      sl_settings_get(&self->settings, key));
}

static void review_retired(Review *self) {
  int version = self->checker->run->app.version;

  /* Vendors set several of these themselves, where no user can remove them. */
  if (self->checker->facts->platform.vendor != SL_VENDOR_NONE)
    return;

  for (gsize i = 0; i < G_N_ELEMENTS(retired); i++) {
    if (version < retired[i].since || !sl_settings_is_set(&self->settings, retired[i].key))
      continue;
    sl_candidate_add_evidence(add_problem(self, retired[i].key),
                              _("%s is deprecated or ignored since Spark %d.%d."), retired[i].key,
                              retired[i].since / 100, retired[i].since % 100);
    if (retired[i].successor)
      advise_rename(self, retired[i].key, retired[i].successor);
    else
      sl_candidate_add_remedy(self->found, SL_REMEDY_SETTING, _("Remove %s."), retired[i].key);
  }
}

/* Whether they differ, but only in case or by one letter added, dropped or changed. */
static gboolean is_misspelling(const char *typed, const char *proper) {
  gsize same = 0;

  while (typed[same] && g_ascii_tolower(typed[same]) == g_ascii_tolower(proper[same]))
    same++;

  const char *a = typed + same, *b = proper + same;

  if (!*a && !*b)
    return !g_str_equal(typed, proper);
  return (*a && g_ascii_strcasecmp(a + 1, b) == 0) || (*b && g_ascii_strcasecmp(a, b + 1) == 0) ||
         (*a && *b && g_ascii_strcasecmp(a + 1, b + 1) == 0);
}

static void review_spelling(Review *self) {
  const SlPairs *set = &self->checker->run->config[SL_CONFIG_SPARK];

  for (gsize k = 0; k < G_N_ELEMENTS(common_keys); k++) {
    gsize length = strlen(common_keys[k]);

    for (guint i = 0; i < set->n; i++) {
      const char *key = set->items[i].key;

      if (strnlen(key, length + 2) - length + 1 > 2 || !is_misspelling(key, common_keys[k]))
        continue;
      sl_candidate_add_evidence(add_problem(self, key),
                                _("Spark ignores %s, which looks like a misspelling."), key);
      advise_rename(self, key, common_keys[k]);
    }
  }
}

static gboolean is_affected(const SlFacts *facts, const SlStage *stage, gsize which) {
  const SlStageFacts *known = &facts->stages[stage->index];
  const SlDataSet *source = sl_facts_get_source(facts, stage);
  SlOperatorKind kind = switches[which].kind;

  if (kind == SL_OPERATOR_PYTHON_ROWS)
    return known->runs_python;
  return (kind == SL_OPERATOR_OTHER ? known->operators != 0
                                    : (known->operators & SL_OPERATOR_BIT(kind)) != 0) &&
         (switches[which].format == SL_FORMAT_UNKNOWN ||
          (source && source->format == switches[which].format));
}

/* Generated code does not speed up a shuffle or a sort, nor the start of a new group, which is a
 * miss in the processor's cache. */
static double get_share_spent_on_calls(const SlQuery *query, int node, SlOperatorKind kind) {
  if (kind != SL_OPERATOR_AGGREGATE)
    return sl_operator_kind_is_scan(kind) || sl_operator_kind_is_join(kind) ||
           kind == SL_OPERATOR_FILTER || kind == SL_OPERATOR_PROJECT || kind == SL_OPERATOR_EXPAND;

  gint64 in = sl_query_count_rows(query, sl_plan_get_child(query->final_plan, node, 0));

  return in > 0 ? MAX(1 - (double)sl_or_zero(sl_query_count_rows(query, node)) / (double)in, 0) : 1;
}

/* For each stage, the time in the operators that the switch slows. */
static double *time_slowed_operators(SlChecker *checker, gsize which) {
  const SlRun *run = checker->run;
  double *slowed_ms = g_new0(double, run->n_stages);

  for (guint i = 0; i < run->n_queries && switches[which].share > 0; i++) {
    const SlQuery *query = run->queries[i];

    if (!query->final_plan || query->n_stages == 0)
      continue;

    const SlOperatorFacts *operators = sl_checker_explain(checker, query);

    for (guint node = 0; node < query->final_plan->n_nodes; node++) {
      const SlOperatorFacts *facts = &operators[node];

      if (facts->stage != SL_NONE && !facts->repeated && run->stages[facts->stage]->query == (int)i)
        slowed_ms[facts->stage] += (double)facts->own_stage_ms *
                                   (switches[which].kind == SL_OPERATOR_OTHER
                                        ? get_share_spent_on_calls(query, (int)node, facts->kind)
                                        : facts->kind == switches[which].kind);
    }
  }
  return slowed_ms;
}

/* Returns one of the stages that ran with it off, or NULL. Python's time is not Spark's to save. */
static const SlStage *cut_switch(Review *self, gsize which) {
  const SlFacts *facts = self->checker->facts;
  g_autofree double *slowed_ms = time_slowed_operators(self->checker, which);
  const SlStage *last = NULL;

  for (guint i = 0; i < facts->run->n_stages; i++) {
    const SlStage *stage = facts->run->stages[i];
    SlSettings settings = sl_settings_of_stage(facts->run, stage);

    if (!is_affected(facts, stage, which) ||
        sl_settings_get_boolean(&settings, switches[which].key))
      continue;

    double python_ms = facts->stages[i].runs_python ? sl_costs_get_outside_jvm(stage) : 0;
    double jvm_ms = sl_costs_get_work(facts, stage) - python_ms;
    double share = switches[which].share *
                   MIN(slowed_ms[i] / MAX(sl_stage_sum(stage, SL_TASK_RUN_MS) - python_ms, 1), 1);

    sl_candidate_cut(self->found, i,
                     share * MAX(jvm_ms - sl_candidate_get_cut(self->found, i), 0) +
                         switches[which].task_ms * stage->tasks.n);
    last = stage;
  }
  return last;
}

static void review_switches(Review *self) {
  for (gsize i = 0; i < G_N_ELEMENTS(switches); i++) {
    const char *key = switches[i].key;
    const SlStage *stage =
        sl_settings_is_set(&self->settings, key) && !sl_settings_get_boolean(&self->settings, key)
            ? cut_switch(self, i)
            : NULL;

    if (!stage)
      continue;
    sl_candidate_add_evidence(add_problem(self, key), _(switches[i].effect), key);
    sl_candidate_add_remedy(self->found, SL_REMEDY_SETTING,
                            _("Turn %s back on, unless it works around a bug."), key);
    self->found->by_settings = sl_candidate_advise(self->found, &self->settings, key, "true");
    self->found->comes_first = TRUE;
  }
}

static void review_conflicts(Review *self) {
  const SlSettings *settings = &self->settings;
  gint64 cores = sl_clamp_figure(sl_settings_get_number(settings, "spark.executor.cores"));
  gint64 cpus = sl_clamp_figure(sl_settings_get_number(settings, "spark.task.cpus"));

  if (cpus > 1 && cores > cpus && cores % cpus != 0) {
    sl_candidate_add_evidence(
        add_problem(self, "spark.task.cpus"),
        _("spark.task.cpus (%s) does not divide spark.executor.cores (%s), so "
          "some of each executor’s cores never run a task."),
        sl_format_count(cpus).text, sl_format_count(cores).text);
    sl_candidate_add_remedy(self->found, SL_REMEDY_SETTING,
                            _("Ask for a whole number of tasks’ cores."));
    sl_candidate_advise(self->found, settings, "spark.executor.cores", "%" G_GINT64_FORMAT,
                        cores - cores % cpus);
  }
  if (sl_settings_get_bytes(settings, "spark.memory.offHeap.size") > 0 &&
      !sl_settings_is_set(settings, "spark.memory.offHeap.enabled")) {
    sl_candidate_add_evidence(
        add_problem(self, "spark.memory.offHeap.size"),
        _("spark.memory.offHeap.size has no effect while spark.memory.offHeap.enabled is off."));
    sl_candidate_add_remedy(self->found, SL_REMEDY_SETTING,
                            _("Turn off-heap memory on, or remove its size."));
  }
  if (sl_settings_get_boolean(settings, "spark.sql.adaptive.skewJoin.enabled") &&
      sl_settings_is_set(settings, "spark.sql.adaptive.skewJoin.enabled") &&
      !sl_settings_get_boolean(settings, "spark.sql.adaptive.enabled") &&
      self->checker->run->n_queries > 0) {
    sl_candidate_add_evidence(
        add_problem(self, "spark.sql.adaptive.skewJoin.enabled"),
        _("spark.sql.adaptive.skewJoin.enabled has no effect while adaptive execution is off."));
    sl_candidate_add_remedy(self->found, SL_REMEDY_SETTING, _("Turn adaptive execution on."));
    sl_candidate_advise(self->found, settings, "spark.sql.adaptive.enabled", "true");
  }
}

void sl_check_config(SlChecker *checker) {
  const SlRun *run = checker->run;

  g_autoptr(SlCandidate) found = sl_candidate_new(checker, SL_FINDING_CONFIG);
  /* The last query has whatever the application set while it ran. */
  Review self = {
      checker,
      sl_settings_of_query(run, run->n_queries > 0 ? run->queries[run->n_queries - 1] : NULL),
      found};

  if (run->config[SL_CONFIG_SPARK].n == 0) {
    sl_checker_cannot_run(checker, _("The log holds no configuration."), NULL);
    return;
  }
  review_switches(&self);
  review_spelling(&self);
  review_conflicts(&self);
  review_retired(&self);
  if (self.n_problems == 0)
    return;
  if (sl_candidate_get_saving(found) > 0)
    sl_candidate_set_title(found, _("%s is off"), self.first_key);
  else if (self.n_problems == 1)
    sl_candidate_set_title(found, _("The setting %s needs a look"), self.first_key);
  else
    sl_candidate_set_title(
        found, ngettext("%u setting needs a look", "%u settings need a look", self.n_problems),
        self.n_problems);
  sl_candidate_report(found);
  g_free(self.first_key);
}
