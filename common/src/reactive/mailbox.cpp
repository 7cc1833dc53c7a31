#include "mayfly/reactive/mailbox.h"

#include <cassert>
#include <numeric>

namespace mayfly::detail {

void Mailbox::withdraw_if(const std::function<bool(Entity)>& withdrawn) {
  for (Entity& owner : owners_) {
    if (owner && withdrawn(owner)) owner = {};
  }
}

const Mailbox::Grouping& Mailbox::group_by_entity() {
  assert(pool_.slot_count() == 0);
  Grouping& grouping = office_.grouping_;
  std::vector<std::uint32_t>& counts = grouping.counts;
  counts.clear();
  grouping.in_order = true;

  std::uint32_t kept = 0;
  for (Entity& owner : owners_) {
    if (office_.registry_.state(owner) == EntityState::Gone) {
      owner = {};
      grouping.in_order = false;
      continue;
    }
    ++kept;
    if (const std::uint32_t slot = pool_.slot_of(owner); Pool::is_slot(slot)) {
      ++counts[slot];
      if (slot + 1 != counts.size()) grouping.in_order = false;
    } else {
      pool_.claim(owner);
      counts.push_back(1);
    }
  }

  if (!grouping.in_order) {
    // A counting sort, which keeps each entity's items in the order posted.
    grouping.order.resize(kept);
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0U);
    for (std::uint32_t item = 0; item < owners_.size(); ++item) {
      if (owners_[item]) grouping.order[counts[pool_.slot_of(owners_[item])]++] = item;
    }
    std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
  }
  owners_.clear();
  return grouping;
}

void Mailbox::schedule() { office_.scheduled_.push_back(this); }

void PostOffice::publish() {
  for (Mailbox* mailbox : scheduled_) {
    mailbox->publish();
    published_.push_back(mailbox);
  }
  scheduled_.clear();
}

void PostOffice::clear() {
  for (Mailbox* mailbox : published_) mailbox->clear();
  published_.clear();
}

}  // namespace mayfly::detail
