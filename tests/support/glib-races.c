/* Linked into tests under ThreadSanitizer. GLib orders threads with futexes and atomics inside a
 * library that is not instrumented, so the sanitizer would miss that order and report races that
 * are none. These wrappers tell it what each call promises, object by object, and no more. */

#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

void g_mutex_lock(GMutex *mutex) {
  REAL(g_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex) {
  __tsan_release(mutex);
  REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex) {
  __tsan_release(mutex);
  REAL(g_cond_wait)(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time) {
  __tsan_release(mutex);

  gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);

  __tsan_acquire(mutex);
  return signalled;
}

void(g_once_init_leave)(volatile void *location, gsize result) {
  __tsan_release((gpointer)location);
  REAL(g_once_init_leave)(location, result);
}

gboolean(g_once_init_enter)(volatile void *location) {
  gboolean first = REAL(g_once_init_enter)(location);

  __tsan_acquire((gpointer)location);
  return first;
}

gpointer g_once_impl(GOnce *once, GThreadFunc func, gpointer data) {
  static GRecMutex mutex;

  g_rec_mutex_lock(&mutex);
  if (once->status != G_ONCE_STATUS_READY) {
    once->retval = func(data);
    __atomic_store_n(&once->status, G_ONCE_STATUS_READY, __ATOMIC_RELEASE);
  }
  g_rec_mutex_unlock(&mutex);
  return once->retval;
}

/* Whoever makes an object sees its class as the first to make one filled it in. */
#define CLASS_INIT g_quark_from_static_string("races-class-init")

static void init_class(gpointer klass, gpointer data) {
  ((GClassInitFunc)g_type_get_qdata(G_TYPE_FROM_CLASS(klass), CLASS_INIT))(klass, data);
  __tsan_release(klass);
}

GType g_type_register_static_simple(GType parent_type, const char *type_name, guint class_size,
                                    GClassInitFunc class_init, guint instance_size,
                                    GInstanceInitFunc instance_init, GTypeFlags flags) {
  GType type = REAL(g_type_register_static_simple)(parent_type, type_name, class_size,
                                                   class_init ? init_class : NULL, instance_size,
                                                   instance_init, flags);

  g_type_set_qdata(type, CLASS_INIT, class_init);
  return type;
}

gpointer g_object_new(GType object_type, const char *first_property_name, ...) {
  va_list properties;

  va_start(properties, first_property_name);

  GObject *object = g_object_new_valist(object_type, first_property_name, properties);

  va_end(properties);
  __tsan_acquire(G_OBJECT_GET_CLASS(object));
  return object;
}

void g_async_queue_push_front(GAsyncQueue *queue, gpointer item) {
  __tsan_release(item);
  REAL(g_async_queue_push_front)(queue, item);
}

gpointer g_async_queue_try_pop(GAsyncQueue *queue) {
  gpointer item = REAL(g_async_queue_try_pop)(queue);

  if (item)
    __tsan_acquire(item);
  return item;
}

/* Whoever drops the last reference sees what every other holder did. */
static _Thread_local GDestroyNotify box_clear;

static void clear_box(gpointer box) {
  __tsan_acquire(box);
  if (box_clear)
    box_clear(box);
}

void g_atomic_rc_box_release_full(gpointer box, GDestroyNotify clear) {
  __tsan_release(box);
  box_clear = clear;
  REAL(g_atomic_rc_box_release_full)(box, clear_box);
}

/* Never freed: a pool's threads may outlive it. */
typedef struct {
  GFunc func;
  gpointer data;
} PoolWork;

/* Work that is handed to another thread sees what came before the handing over. */
static void run_pool_job(gpointer job, gpointer data) {
  PoolWork *work = data;

  __tsan_acquire(job);
  work->func(job, work->data);
  __tsan_release(work);
}

GThreadPool *g_thread_pool_new(GFunc func, gpointer data, gint n_threads, gboolean exclusive,
                               GError **error) {
  return REAL(g_thread_pool_new)(run_pool_job, g_memdup2(&(PoolWork){func, data}, sizeof(PoolWork)),
                                 n_threads, exclusive, error);
}

void g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean waits) {
  gpointer work = pool->user_data;

  REAL(g_thread_pool_free)(pool, immediate, waits);
  if (waits)
    __tsan_acquire(work);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer job, GError **error) {
  __tsan_release(job);
  return REAL(g_thread_pool_push)(pool, job, error);
}

guint g_source_attach(GSource *source, GMainContext *context) {
  __tsan_release(context ? context : g_main_context_default());
  return REAL(g_source_attach)(source, context);
}

typedef struct {
  GSourceFunc func;
  gpointer data;
  GDestroyNotify destroy;
} Callback;

static gboolean dispatch(gpointer data) {
  __tsan_acquire(g_source_get_context(g_main_current_source()));
  return ((Callback *)data)->func(((Callback *)data)->data);
}

static void destroy_callback(gpointer data) {
  if (((Callback *)data)->destroy)
    ((Callback *)data)->destroy(((Callback *)data)->data);
  g_free(data);
}

void g_source_set_callback(GSource *source, GSourceFunc func, gpointer data,
                           GDestroyNotify destroy) {
  if (source->source_funcs == &g_idle_funcs)
    REAL(g_source_set_callback)
  (source, dispatch, g_memdup2(&(Callback){func, data, destroy}, sizeof(Callback)),
   destroy_callback);
  else REAL(g_source_set_callback)(source, func, data, destroy);
}
