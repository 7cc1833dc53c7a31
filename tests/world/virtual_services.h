#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "cluster/message_bus.h"
#include "shared_store/lease_table.h"
#include "shared_store/store_queue.h"
#include "store/exclusive_store.h"

namespace mayfly::detail {

/// One host's connection to a store that runs the real SQL on virtual time. It stands in for SharedStore's threads,
/// and for HostLease.
class VirtualStoreQueue final : public StoreQueue {
 public:
  enum class State : std::uint8_t { Immediate, Delayed, Unreachable, Dead };

  /// The table that only PostgreSQL has.
  static void prepare(StoreTables& tables, const SchemaModel& model) {
    tables.transact([&] {
      adopt(tables, model, {}, /*is_in_use=*/false);
      tables.make_shared();
      tables.database().run("CREATE TABLE hosts (id bigint PRIMARY KEY, is_expired bigint, expires bigint)");
    });
  }

  VirtualStoreQueue(StoreTables& tables, const Clock& clock, Duration lease) : tables_(tables), clock_(clock) {
    options_.lease = lease;
    registry_->set_on_end([this](std::uint64_t epoch, IdRange /*unused*/) {
      submit([this, epoch](StoreTables& all) { LeaseTable(all, *registry_).revoke(epoch); }, [](const Result<>&) {});
    });
    renew();
  }
  VirtualStoreQueue(const VirtualStoreQueue&) = delete;
  VirtualStoreQueue& operator=(const VirtualStoreQueue&) = delete;
  ~VirtualStoreQueue() override { registry_->set_on_end(nullptr); }

  void submit(Work work, OnDone on_done) override {
    jobs_.push_back({clock_.now() + latency(), std::move(work), std::move(on_done)});
    if (state != State::Delayed) run_jobs();
  }
  [[nodiscard]] bool is_reachable() const override { return state == State::Immediate || state == State::Delayed; }
  [[nodiscard]] const StoreOptions& options() const override { return options_; }
  [[nodiscard]] LeaseRegistry& registry() const override { return *registry_; }
  [[nodiscard]] std::uint64_t read_clock(StoreTables& /*tables*/) const override {
    return now_us() + (std::chrono::hours{24} + clock_step) / std::chrono::microseconds{1};
  }

  /// Returns whether any was due.
  bool run_jobs() {
    bool has_run = false;
    while (!jobs_.empty() && (state != State::Delayed || jobs_.front().due <= clock_.now())) {
      const Job job = std::move(jobs_.front());
      jobs_.pop_front();
      const Error lost{ErrorCode::Unavailable, "the store cannot be reached"};
      Result<> outcome = is_reachable() ? try_transaction(tables_, [&] { job.work(tables_); }) : lost;
      if (is_reachable() && !outcome) errors += outcome.error().message + "\n";
      if (state == State::Delayed && loses_answer()) outcome = lost;
      job.on_done(outcome);
      has_run = true;
    }
    return has_run;
  }

  void renew() {
    const TimePoint now = clock_.now();
    if (!is_reachable() || now < next_renewal_) return;
    if (now - next_renewal_ > options_.lease / 2) in_touch_since_ = now;
    next_renewal_ = now + std::chrono::milliseconds{250};
    Database& database = tables_.database();
    tables_.transact([&] {
      database.run("INSERT OR REPLACE INTO hosts VALUES (?, 0, ?)", registry_->host(),
                   now_us() + options_.lease / std::chrono::microseconds{1});
      if (now - in_touch_since_ >= options_.lease)
        database.run("UPDATE hosts SET is_expired = 1 WHERE expires < ?", now_us());
    });
    for (const std::shared_ptr<RoomLease>& lease : registry_->all()) {
      if (!is_recorded(lease->epoch())) lease->lose();
    }
  }
  /// Whether the store would still take this host's commits.
  [[nodiscard]] bool has_lease() const {
    return tables_.database().number("SELECT count(*) FROM leases WHERE host = ?", registry_->host()) != 0;
  }

  State state = State::Immediate;
  Duration clock_step{};
  std::function<Duration()> latency = [] { return Duration{}; };
  std::function<bool()> loses_answer = [] { return false; };
  /// Those of statements that have failed.
  std::string errors;

 private:
  struct Job {
    TimePoint due;
    Work work;
    OnDone on_done;
  };

  [[nodiscard]] std::uint64_t now_us() const { return clock_.now().time_since_epoch() / std::chrono::microseconds{1}; }
  [[nodiscard]] bool is_recorded(std::uint64_t epoch) const {
    return tables_.database().number("SELECT count(*) FROM leases WHERE epoch = ?", epoch) != 0;
  }

  StoreTables& tables_;
  const Clock& clock_;
  StoreOptions options_;
  std::shared_ptr<LeaseRegistry> registry_ = std::make_shared<LeaseRegistry>();
  std::deque<Job> jobs_;
  TimePoint next_renewal_{};
  TimePoint in_touch_since_{};
};

/// Carries messages between subscribers, on virtual time.
class VirtualBroker {
 public:
  using OnMessage = std::function<void(std::string)>;

  explicit VirtualBroker(const Clock& clock) : clock_(clock) {}

  /// `is_connected` must outlive the bus.
  std::unique_ptr<MessageBus> subscribe(const std::string& subject, OnMessage on_message, const bool& is_connected) {
    subscribers_[subject] = {std::move(on_message), &is_connected};
    return std::make_unique<Bus>(*this, subject);
  }

  /// Returns whether any was due.
  bool deliver() {
    bool has_delivered = false;
    for (; !messages_.empty() && messages_.begin()->first <= clock_.now(); messages_.erase(messages_.begin())) {
      auto& [subject, bytes] = messages_.begin()->second;
      if (is_connected(subject)) subscribers_.at(subject).on_message(std::move(bytes));
      has_delivered = true;
    }
    return has_delivered;
  }

  /// Gives a message's latency, or nothing to lose it.
  std::function<std::optional<Duration>()> fate = [] { return Duration{}; };

 private:
  struct Subscriber {
    OnMessage on_message;
    const bool* is_connected;
  };

  class Bus final : public MessageBus {
   public:
    Bus(VirtualBroker& broker, std::string subject) : broker_(broker), subject_(std::move(subject)) {}
    Bus(const Bus&) = delete;
    Bus& operator=(const Bus&) = delete;
    ~Bus() override { broker_.subscribers_.erase(subject_); }

    [[nodiscard]] bool is_connected() const override { return broker_.is_connected(subject_); }
    void publish(const std::string& subject, const std::string& bytes) override {
      if (const std::optional<Duration> latency = is_connected() ? broker_.fate() : std::nullopt)
        broker_.messages_.emplace(broker_.clock_.now() + *latency, std::pair(subject, bytes));
    }

   private:
    VirtualBroker& broker_;
    std::string subject_;
  };

  [[nodiscard]] bool is_connected(const std::string& subject) const {
    return subscribers_.contains(subject) && *subscribers_.at(subject).is_connected;
  }

  const Clock& clock_;
  std::map<std::string, Subscriber> subscribers_;
  std::multimap<TimePoint, std::pair<std::string, std::string>> messages_;
};

}  // namespace mayfly::detail
