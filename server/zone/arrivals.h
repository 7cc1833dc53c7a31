#pragma once

#include <map>

#include "border_sender.h"
#include "client_directory.h"
#include "transfer_log.h"

namespace mayfly::detail {

/// Takes over the entities that other servers have handed to this one, and those that it has recovered.
class Arrivals {
 public:
  Arrivals(ZoneContext& context, LeasedStore& store, TransferLog& log, ClientDirectory& directory, EntityCopier& copier,
           BorderSender& sender)
      : context_(context), store_(store), log_(log), directory_(directory), copier_(copier), sender_(sender) {}

  /// A Transfer may come twice: over the bus, and from the store.
  void add(ServerId sender, zone::Transfer&& transfer);
  /// Call it at the start of a tick, after the senders' frames.
  void apply_waiting();

  [[nodiscard]] const std::map<ServerId, std::uint64_t>& applied() const { return applied_; }
  [[nodiscard]] bool is_idle() const { return waiting_.empty(); }

 private:
  [[nodiscard]] bool must_wait(ServerId sender, const zone::Transfer& transfer) const;
  void apply(ServerId sender, zone::Transfer& transfer);
  /// Fills in the rows from the stored values, and the ties and writers from this server's copy, if it has one.
  void describe_recovered(zone::Arrival& arrival);
  void take(ServerId sender, const zone::Arrival& arrival);
  void take_row(RowRef row, const zone::RowState& state, bool is_recovered);
  void load_unknown_fields(const zone::Arrival& arrival);

  ZoneContext& context_;
  LeasedStore& store_;
  TransferLog& log_;
  ClientDirectory& directory_;
  EntityCopier& copier_;
  BorderSender& sender_;
  /// By sender and number.
  std::map<std::pair<ServerId, std::uint64_t>, zone::Transfer> waiting_;
  std::map<ServerId, std::uint64_t> applied_;
};

}  // namespace mayfly::detail
