#pragma once

#include "analysis/facts/sl-facts.h"

/* The steps of sl_facts_new(), in order. */
void sl_facts_find_warm_ups(SlFacts *self);
void sl_facts_find_spills(SlFacts *self);
/* Returns the SlDataSet array of the caches, and marks the stages that found all they needed there.
 */
GPtrArray *sl_facts_find_caches(SlFacts *self, gboolean *served);
void sl_facts_find_sources(SlFacts *self, const gboolean *served);
/* Names the caches after their sources, and takes them. */
void sl_facts_add_caches(SlFacts *self, GPtrArray *caches);

/* Takes name. */
SlDataSet *sl_data_set_new(char *name, SlDataFormat format);
void sl_data_set_free(SlDataSet *self);
