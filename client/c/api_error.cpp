#include "api_error.h"

#include <array>
#include <new>
#include <string_view>

#include "mayfly/version.h"

namespace mayfly::detail {
namespace {

static_assert(status_of(ErrorCode::InvalidArgument) == MAYFLY_ERROR_INVALID_ARGUMENT &&
              status_of(ErrorCode::FileFailed) == MAYFLY_ERROR_FILE_FAILED &&
              status_of(ErrorCode::Unavailable) == MAYFLY_ERROR_UNAVAILABLE);

/// An array, so that reporting allocates nothing and a thread's exit runs none of this library's code.
thread_local std::array<char, 1024> last_error{};

mayfly_status report(mayfly_status status, std::string_view message) {
  std::size_t size = std::min(message.size(), last_error.size() - 1);
  // Do not cut a character in two.
  while (size != 0 && size < message.size() && (static_cast<unsigned char>(message[size]) & 0xC0U) == 0x80) --size;
  last_error[message.copy(last_error.data(), size)] = '\0';
  return status;
}

}  // namespace

void refuse(mayfly_status status, const std::string& message) { throw ApiError(status, message); }

mayfly_status report_exception() noexcept {
  try {
    throw;
  } catch (const ApiError& error) {
    return report(error.status(), error.what());
  } catch (const ErrorException& error) {
    return report(status_of(error.code()), error.what());
  } catch (const UsageError& error) {
    return report(MAYFLY_ERROR_USAGE, error.what());
  } catch (const std::bad_alloc&) {
    return report(MAYFLY_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return report(MAYFLY_ERROR_INTERNAL, error.what());
  } catch (...) {
    return report(MAYFLY_ERROR_INTERNAL, "an unknown exception");
  }
}

}  // namespace mayfly::detail

const char* mayfly_last_error() { return mayfly::detail::last_error.data(); }

const char* mayfly_version() { return MAYFLY_VERSION; }
