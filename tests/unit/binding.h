/* Problems made from a kernel's text and a contract's, for the suites about contracts. */
#ifndef TV_TESTS_BINDING_H
#define TV_TESTS_BINDING_H

#include "reader/contract.h"
#include "tests/unit/harness.h"

/* `slots` has a letter for each: `i` is i32, `l` i64, `f` f32, and `I`, `L` and `F` point to those. They are
 * named %0, %1 and so on. The body needs no `return`. */
const char *tv_test_entry(const char *name, const char *slots, const char *body);

/* The contract's path is "c.yaml". The first fails the test unless it binds, and the second if it does. */
const TvProblem *tv_test_bind(const char *dump, const char *contract);
const char *tv_test_bind_error(const char *dump, const char *contract);

#endif
