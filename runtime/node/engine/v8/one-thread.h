/* The locks that QuickJS's `Atomics` asks for, where there is only one thread. Nobody can wake a
 * waiter there, so a wait times out at once, and one without a limit is a deadlock. */

#if !JS_HAVE_THREADS
typedef int js_once_t;
typedef int js_mutex_t;
typedef int js_cond_t;

#define JS_ONCE_INIT 0
#define js_once(once, function) ((void)(once), function())
#define js_mutex_init(mutex) ((void)(mutex))
#define js_mutex_lock(mutex) ((void)(mutex))
#define js_mutex_unlock(mutex) ((void)(mutex))
#define js_cond_init(condition) ((void)(condition))
#define js_cond_destroy(condition) ((void)(condition))
#define js_cond_signal(condition) ((void)(condition))
#define js_cond_wait(condition, mutex) abort()
#define js_cond_timedwait(condition, mutex, nanoseconds) (-1)
#endif
