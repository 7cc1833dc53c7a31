#include "kept_writes.h"

#include <algorithm>

namespace mayfly::detail {

namespace {

constexpr std::int64_t cost_of_comparing = 15;
constexpr std::size_t bytes_per_cost = 4;

}  // namespace

void KeptWrites::find(const Sent& sent, spdlog::logger& logger) {
  const std::int64_t budget = std::min(budget_ + budget_per_frame_, budget_per_frame_);
  for (Pool* pool : polled_) {
    for (std::uint32_t slot = 0; slot < pool->slot_count(); ++slot) check(*pool, slot, sent);
  }

  budget_ = budget;
  const std::vector<Pool*>& pools = log_.written_pools;
  for (std::size_t left = pools.size(); left != 0; --left) {
    Pool& pool = *pools[next_pool_];
    for (; next_slot_ < pool.slot_count(); ++next_slot_) {
      if (--budget_ < 0) return;
      if (!check(pool, next_slot_, sent) || std::ranges::count(polled_, &pool) != 0) continue;
      polled_.push_back(&pool);
      logger.error(
          "{} was written through a reference that was kept past its frame. The write is sent, but values move between "
          "frames, so it may have reached another entity: call World::write() in each frame",
          pool.type().key->name);
    }
    next_slot_ = 0;
    next_pool_ = (next_pool_ + 1) % pools.size();
  }
}

bool KeptWrites::check(Pool& pool, std::uint32_t slot, const Sent& sent) {
  const Entity entity = pool.entity_at(slot);
  if (!entity) return false;
  SlotState& state = pool.state(entity);
  if (state.written_by != 0 || state.authority == Authority::NotAuthoritative || !state.replicated) return false;
  const RowRef row = projection_.row_of(pool, entity);
  const RowView base = sent(row);
  budget_ -= cost_of_comparing;
  for (const std::string& blob : base.blobs) budget_ -= static_cast<std::int64_t>(blob.size() / bytes_per_cost);
  if (projection_.compare(row, base, change_) && change_.leaves().empty()) return false;
  pool.note_write(entity, state);
  return true;
}

}  // namespace mayfly::detail
