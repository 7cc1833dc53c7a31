#include "conditioner.h"

#include <algorithm>
#include <vector>

#include "conditioned_link.h"
#include "mayfly/core/usage_error.h"

namespace mayfly::detail {
namespace {

class Conditioner final : public Network {
 public:
  Conditioner(std::unique_ptr<Network> inner, const LinkConditions& conditions)
      : inner_(std::move(inner)), conditions_(conditions), seeds_(conditions.seed) {}
  Conditioner(const Conditioner&) = delete;
  Conditioner& operator=(const Conditioner&) = delete;
  ~Conditioner() override {
    for (const auto& link : links_) link->finish();
  }

  [[nodiscard]] TimePoint now() const override { return inner_->now(); }
  [[nodiscard]] bool has_virtual_time() const override { return inner_->has_virtual_time(); }
  [[nodiscard]] Traffic total_traffic() const override { return inner_->total_traffic(); }

  Result<Listener> listen(const Url& url, OnAccept on_accept, const Tls* tls) override {
    const auto accept = [this, on_accept = std::move(on_accept)](const std::shared_ptr<Link>& link) {
      on_accept(link->lacks_descriptor ? link : condition(link));
    };
    return inner_->listen(url, accept, tls);
  }

  std::shared_ptr<Link> connect(const Url& url, const Tls* tls) override {
    return condition(inner_->connect(url, tls));
  }

  void poll() override {
    inner_->poll();
    advance();
  }

  void poll_until(TimePoint deadline) override {
    inner_->poll_until(std::min(deadline, advance()));
    advance();
  }

  void wake() override { inner_->wake(); }

  Registration watch_signals(std::span<const int> numbers, std::function<void()> on_signal) override {
    return inner_->watch_signals(numbers, std::move(on_signal));
  }

  Registration repeat(Duration period, std::function<void()> work) override {
    return inner_->repeat(period, std::move(work));
  }

  [[nodiscard]] WorkQueue* work_queue() override { return inner_->work_queue(); }

 private:
  std::shared_ptr<Link> condition(std::shared_ptr<Link> link) {
    return links_.emplace_back(std::make_shared<ConditionedLink>(std::move(link), *this, conditions_, seeds_()));
  }

  TimePoint advance() {
    std::erase_if(links_, [](const auto& link) { return link->is_finished(); });
    TimePoint next = TimePoint::max();
    for (const auto& link : links_) next = std::min(next, link->advance(now()));
    return next;
  }

  std::unique_ptr<Network> inner_;
  LinkConditions conditions_;
  std::mt19937_64 seeds_;
  /// A closed link stays here until its last bytes have been delivered.
  std::vector<std::shared_ptr<ConditionedLink>> links_;
};

}  // namespace

std::unique_ptr<Network> with_conditions(std::unique_ptr<Network> network, const LinkConditions& conditions) {
  for (const Duration time :
       {conditions.delay, conditions.jitter, conditions.stall_every, conditions.stall_length, conditions.cut_every}) {
    if (time < Duration::zero() || time > std::chrono::hours{24})
      misuse({"a link condition must be from 0 to 24 hours"});
  }
  if ((conditions.stall_every == Duration::zero()) != (conditions.stall_length == Duration::zero())) {
    misuse({"set both stall_every and stall_length, or neither"});
  }
  const bool is_share = conditions.datagram_loss >= 0 && conditions.datagram_loss <= 1;
  if (!is_share) misuse({"datagram_loss must be from 0 to 1"});
  if (conditions == LinkConditions{.seed = conditions.seed}) return network;
  return std::make_unique<Conditioner>(std::move(network), conditions);
}

}  // namespace mayfly::detail
