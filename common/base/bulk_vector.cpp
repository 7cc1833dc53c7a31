#include "mayfly/core/bulk_vector.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace mayfly::detail {
namespace {

constexpr std::size_t cache_line_bytes = 64;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

std::align_val_t alignment_for(std::size_t size) {
  return std::align_val_t{size >= huge_page_bytes ? huge_page_bytes : cache_line_bytes};
}

}  // namespace

void* allocate_bulk(std::size_t size) {
  void* block = ::operator new(size, alignment_for(size));
#ifdef __linux__
  if (size >= huge_page_bytes) madvise(block, size / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
#endif
  return block;
}

void free_bulk(void* block, std::size_t size) { ::operator delete(block, alignment_for(size)); }

}  // namespace mayfly::detail
