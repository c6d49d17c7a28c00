/* The few atomic operations that a Team needs, all sequentially consistent. */
#ifndef CF_ATOMICS_H
#define CF_ATOMICS_H
#include <stdint.h>

#if defined(_WIN32)
#include <windows.h>
#define cf_yield() SwitchToThread()
#else
#include <sched.h>
#define cf_yield() sched_yield()
#endif

#if defined(_MSC_VER)
#define cf_load(p) InterlockedOr64(p, 0)
#define cf_add(p, amount) InterlockedExchangeAdd64(p, amount)
#define cf_replace(p, expected, value) \
    (InterlockedCompareExchange64(p, value, expected) == (expected))
#else
#define cf_load(p) __atomic_load_n(p, __ATOMIC_SEQ_CST)
#define cf_add(p, amount) __atomic_fetch_add(p, amount, __ATOMIC_SEQ_CST)
#define cf_replace(p, expected, value) __sync_bool_compare_and_swap(p, expected, value)
#endif
#endif
