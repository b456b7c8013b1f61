// All of tacit's library. Each verb of the command line is a function that takes a request and a
// Context, and returns a result. Nothing prints. Bad input throws InputError.
#pragma once

#include "tacit/account.h"
#include "tacit/attack.h"
#include "tacit/audit.h"
#include "tacit/check.h"
#include "tacit/control.h"
#include "tacit/eavesdrop.h"
#include "tacit/hide.h"
#include "tacit/info.h"
#include "tacit/learner.h"
#include "tacit/release.h"
#include "tacit/release_env.h"
#include "tacit/report.h"
#include "tacit/shadows.h"
#include "tacit/sweep.h"
#include "tacit/train.h"
