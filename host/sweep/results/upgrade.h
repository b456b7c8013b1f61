// The one place that knows what earlier releases wrote into result folders.
#pragma once

#include "host/base/json.h"

namespace tacit {

// Brings a manifest or a run's record to today's form, as it is read. Damage is left for the reader
// to report.
//
// What cannot be worked out stays absent, as any undefined cell does: a record's checksums, and the
// optimal and random returns of a reward study. A setting that is newer than the manifest has its
// default.
void upgrade_stored(Json& stored);

// A stored study's settings, to be compared with those that are asked for now. Where all actions
// are discrete, some numbers are what auto stands for, and earlier releases stored those numbers.
Json comparable_settings(const Json& study, const Json& asked);

}  // namespace tacit
