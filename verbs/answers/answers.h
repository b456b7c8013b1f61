// What each verb tells its user. The command line prints one of the two forms, and Python's results
// hold both.
#pragma once

#include "host/base/json.h"
#include "tacit/tacit.h"

namespace tacit {

struct Answer {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  Json fields;
  std::string text;
};

constexpr const char* kDivergedMessage =
    "training diverged, so there is no policy; try a lower learning rate";

Answer answer_of(const TrainRequest& request, const TrainResult& result);
Answer answer_of(const ControlRequest& request, const ControlResult& result);
Answer answer_of(const CheckRequest& request, const CheckResult& result);
Answer answer_of(const AttackRequest& request, const AttackResult& result);
Answer answer_of(const PairRequest& request, const RewardPair& pair);
Answer answer_of(const AuditRequest& request, const AuditResult& result);
Answer answer_of(const TrainerAuditRequest& request, const AuditResult& result);
Answer answer_of(const PolicyAuditRequest& request, const AuditResult& result);
Answer answer_of(const ReleaseRequest& request, const ReleaseResult& result);
Answer answer_of(const LogReleaseRequest& request, const LogReleaseResult& result);
Answer answer_of(const ReleasePreview& preview);
Answer answer_of(const LearnerCertificate& certificate);
Answer answer_of(const HideRequest& request, const HideResult& result);
Answer answer_of(const HideRequest& request, const HidingFrontier& frontier);
Answer answer_of(const EavesdropResult& result);
Answer answer_of(const AccountRequest& request, const AccountResult& result);
Answer answer_of(const SweepSize& size);
Answer answer_of(const SweepResult& result);
Answer answer_of(const DemoResult& result);
Answer answer_of(const ReportResult& result);
Answer answer_of(const InfoResult& result);

// Of list_settings().
Answer settings_answer(const Table& settings);

// One line.
std::string runs_in_words(const SweepResult& result);

}  // namespace tacit
