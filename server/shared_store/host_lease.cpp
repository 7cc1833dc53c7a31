#include "host_lease.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <set>

#include "lease_table.h"

namespace mayfly::detail {
namespace {

using std::chrono::steady_clock;

constexpr Duration longest_renewal_period = std::chrono::seconds{1};
/// Also the longest that stopping takes.
constexpr Duration poll_period = std::chrono::milliseconds{50};
constexpr Duration retry_period = std::chrono::milliseconds{100};

std::uint64_t in_milliseconds(Duration time) { return std::chrono::ceil<std::chrono::milliseconds>(time).count(); }

PostgresDatabase::Options listening(PostgresDatabase::Options options, std::uint64_t host) {
  options.settings.push_back("LISTEN mayfly_" + std::to_string(host));
  return options;
}

}  // namespace

HostLease::HostLease(PostgresDatabase::Options connection, LeaseRegistry& registry, Duration lease,
                     spdlog::logger& logger)
    : store_(listening(std::move(connection), registry.host()), /*is_reader=*/false),
      registry_(registry),
      lease_(lease),
      logger_(logger),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void HostLease::renew(Database& database, std::uint64_t host, Duration lease) {
  database.run(
      "INSERT INTO hosts VALUES (?1, 0, clock_timestamp() + ?2 * interval '1 ms') "
      "ON CONFLICT (id) DO UPDATE SET is_expired = 0, expires = excluded.expires",
      host, in_milliseconds(lease));
}

void HostLease::run(const std::stop_token& stop) {
  const Duration period = std::min(lease_ / 4, longest_renewal_period);
  std::uint64_t renewed_at_ms = 0;
  // After an outage, or a step of the store's clock, every host looks expired. So this one judges others only once it
  // has been in touch for a whole lease.
  TimePoint in_touch_since = steady_clock::now() - lease_;
  for (TimePoint due = steady_clock::now(); !stop.stop_requested();) {
    try {
      if (steady_clock::now() >= due) {
        const std::uint64_t before_ms = std::exchange(renewed_at_ms, renew_and_compare());
        const TimePoint now = steady_clock::now();
        const bool was_reachable = is_reachable_.exchange(true);
        if (!was_reachable) logger_.info("the store can be reached again");
        const bool has_gap = before_ms != 0 && renewed_at_ms > before_ms + in_milliseconds(3 * period);
        if (has_gap || !was_reachable) in_touch_since = now;
        due = now + period;
        if (now - in_touch_since >= lease_) mark_expired_hosts(renewed_at_ms);
      }
      deliver_demands();
    } catch (const StoreError& failure) {
      // One broken connection is no outage, so try once more first.
      if (steady_clock::now() >= due && is_reachable_.exchange(false))
        logger_.error("{}; the game goes on, and no room or saved entity can be loaded until it is back",
                      failure.what());
      due = steady_clock::now();
      if (!is_reachable_) std::this_thread::sleep_for(retry_period);
    }
  }
}

void HostLease::deliver_demands() {
  for (const std::string& payload : store_.database().await_notifications(poll_period)) {
    if (std::optional<RoomLease::Demand> demand = parse_demand(payload)) registry_.deliver(std::move(*demand));
  }
}

std::uint64_t HostLease::renew_and_compare() {
  Database& database = store_.database();
  std::vector<std::shared_ptr<RoomLease>> expected = registry_.all();
  std::erase_if(expected, [](const std::shared_ptr<RoomLease>& lease) { return !lease->is_committed; });
  std::set<std::uint64_t> recorded;
  std::uint64_t now_ms = 0;
  store_.transact([&] {
    now_ms = database.number("SELECT (extract(epoch FROM now()) * 1000)::bigint");
    renew(database, registry_.host(), lease_);
    for (auto rows = database.query("SELECT epoch FROM leases WHERE host = ?", registry_.host()); rows.next();)
      recorded.insert(rows.number(0));
  });
  for (const std::shared_ptr<RoomLease>& lease : expected) {
    if (!recorded.contains(lease->epoch())) lease->lose();
  }
  // These were given up while the store could not be reached.
  std::erase_if(recorded, [this](std::uint64_t epoch) { return registry_.contains(epoch); });
  for (const std::uint64_t epoch : recorded) store_.transact([&] { LeaseTable(store_, registry_).revoke(epoch); });
  return now_ms;
}

void HostLease::mark_expired_hosts(std::uint64_t now_ms) {
  Database& database = store_.database();
  store_.transact([&] {
    const std::uint64_t expired = database.number(
        "SELECT count(*) FROM hosts WHERE is_expired = 0 AND expires < to_timestamp(? / 1000.0) AND "
        "pg_postmaster_start_time() NOT BETWEEN now() - ? * interval '1 ms' AND now()",
        now_ms, in_milliseconds(lease_));
    if (expired == 0) return;
    // A host that was paused inside a transaction would keep its locks.
    database.run(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE xact_start IS NOT NULL AND usename = "
        "current_user "
        "AND application_name IN (SELECT 'mayfly ' || id FROM hosts WHERE expires < to_timestamp(? / 1000.0))",
        now_ms);
    database.run("UPDATE hosts SET is_expired = 1 WHERE is_expired = 0 AND expires < to_timestamp(? / 1000.0)", now_ms);
  });
}

}  // namespace mayfly::detail
