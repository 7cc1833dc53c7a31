#include "address_race.h"

#include <algorithm>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "interfaces.h"
#include "resolver.h"

namespace mayfly::detail {
namespace {

/// The RFC's Connection Attempt Delay.
constexpr std::chrono::milliseconds attempt_delay{250};
/// The system answers for both families at once, so one lost DNS query holds up the other's answer. After this long,
/// each family is also looked up alone. Doing so from the start would let DNS override half of a hosts file's entry.
constexpr std::chrono::milliseconds separate_look_up_delay{250};

/// Such an error says that this machine lacks a family, and nothing about the server.
bool is_local_failure(std::error_code error) {
  return error == asio::error::network_unreachable || error == asio::error::address_family_not_supported ||
         is_address_not_available(error);
}

class AddressRace : public std::enable_shared_from_this<AddressRace> {
 public:
  AddressRace(asio::io_context& io, ConnectAttempt attempt, OnFailure on_failure)
      : io_(io),
        look_up_timer_(io),
        attempt_timer_(io),
        attempt_(std::move(attempt)),
        on_failure_(std::move(on_failure)) {}

  void start(const std::string& host) {
    std::error_code is_name;
    if (const asio::ip::address address = asio::ip::make_address(host, is_name); !is_name) {
      add({address});
      start_next();
      return;
    }
    look_up(host, AddressFamily::Any);
    look_up_timer_.expires_after(separate_look_up_delay);
    look_up_timer_.async_wait([weak = weak_from_this(), host](std::error_code /*error*/) {
      const auto self = weak.lock();
      if (!self || self->look_ups_.empty()) return;
      self->look_up(host, AddressFamily::V6);
      self->look_up(host, AddressFamily::V4);
    });
  }

 private:
  struct Candidate {
    asio::ip::address address;
    bool is_tried = false;
    /// Null before the attempt, and after it has failed.
    Registration attempt{};
  };

  void look_up(const std::string& host, AddressFamily family) {
    look_ups_[family] =
        resolve_in_background(io_, host, family, [weak = weak_from_this(), family](const Resolved& resolved) {
          if (const auto self = weak.lock()) self->handle_resolved(family, resolved);
        });
  }

  void handle_resolved(AddressFamily family, const Resolved& resolved) {
    look_ups_.erase(family);
    const bool has_both_families = !look_ups_.contains(AddressFamily::V6) && !look_ups_.contains(AddressFamily::V4);
    if (has_both_families || (family == AddressFamily::Any && !resolved.error)) look_ups_.clear();
    if (candidates_.empty()) error_ = resolved.error;
    add(resolved.addresses);
    if (!is_delaying_) start_next();
  }

  void add(const std::vector<asio::ip::address>& addresses) {
    for (const asio::ip::address& address : addresses) {
      if (std::ranges::find(candidates_, address, &Candidate::address) == candidates_.end())
        candidates_.push_back({address});
    }
  }

  /// The first untried address of the other family than the last attempt's, or else of the same.
  std::optional<std::size_t> pick_next() {
    std::optional<std::size_t> first;
    for (std::size_t index = 0; index < candidates_.size(); ++index) {
      if (candidates_[index].is_tried) continue;
      if (candidates_[index].address.is_v6() != was_last_v6_) return index;
      if (!first) first = index;
    }
    return first;
  }

  void start_next() {
    const std::optional<std::size_t> next = pick_next();
    is_delaying_ = next.has_value();
    if (!next) return fail_if_exhausted();
    Candidate& candidate = candidates_[*next];
    candidate.is_tried = true;
    was_last_v6_ = candidate.address.is_v6();
    // Posted, since handling a failure destroys the attempt that reports it.
    candidate.attempt =
        attempt_(candidate.address, [&io = io_, weak = weak_from_this(), index = *next](std::error_code error) {
          asio::post(io, [weak, index, error] {
            if (const auto self = weak.lock()) self->handle_failure(index, error);
          });
        });
    attempt_timer_.expires_after(attempt_delay);
    attempt_timer_.async_wait([weak = weak_from_this()](std::error_code cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->start_next();
    });
  }

  void handle_failure(std::size_t index, std::error_code error) {
    candidates_[index].attempt.reset();
    if (!error_ || !is_local_failure(error)) error_ = error;
    start_next();
  }

  void fail_if_exhausted() {
    const auto is_running = [](const Candidate& candidate) { return candidate.attempt != nullptr; };
    if (look_ups_.empty() && std::ranges::none_of(candidates_, is_running)) on_failure_(error_);
  }

  asio::io_context& io_;
  asio::steady_timer look_up_timer_;
  asio::steady_timer attempt_timer_;
  ConnectAttempt attempt_;
  OnFailure on_failure_;
  /// Those that may yet bring an address.
  std::map<AddressFamily, Registration> look_ups_;
  std::vector<Candidate> candidates_;
  std::optional<bool> was_last_v6_;
  bool is_delaying_ = false;
  std::error_code error_;
};

}  // namespace

Registration race_addresses(asio::io_context& io, const std::string& host, ConnectAttempt attempt,
                            OnFailure on_failure) {
  const auto race = std::make_shared<AddressRace>(io, std::move(attempt), std::move(on_failure));
  race->start(host);
  return race;
}

}  // namespace mayfly::detail
