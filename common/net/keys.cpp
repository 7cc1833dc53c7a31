#include "keys.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <cerrno>
#include <filesystem>
#include <stdexcept>

#include "base/byte_order_mark.h"
#include "base/files.h"
#include "base/paths.h"
#include "base/printable.h"
#include "openssl.h"
#include "platform/process.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t key_bytes = 32;
constexpr std::size_t max_key_file_bytes = std::size_t{64} * 1024;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

/// Users easily pass the key itself in place of a file or variable name, and it must not be printed.
bool may_be_a_key(const KeySource& source) {
  if (source.file.empty()) return source.variable.size() >= key_bytes && !environment_variable(source.variable);
  std::error_code unknown;
  const std::filesystem::path folder = to_path(source.file).parent_path();
  return source.file.size() >= key_bytes && !std::filesystem::exists(to_path(source.file), unknown) &&
         !(folder.has_relative_path() && std::filesystem::exists(folder, unknown));
}

Result<std::string> read_whole(const KeySource& source) {
  if (source.file.empty() == source.variable.empty()) {
    return Error{ErrorCode::InvalidArgument, "a key comes from either a file or an environment variable"};
  }
  if (source.file.empty()) {
    if (std::optional<std::string> value = environment_variable(source.variable)) return std::move(*value);
    return Error{ErrorCode::InvalidArgument, "cannot read " + describe(source) + ": it is not set"};
  }
  std::string text(max_key_file_bytes + 1, '\0');
  const OpenFile file = open_to_read(source.file);
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    const std::string cause = std::generic_category().message(errno);
    return Error{ErrorCode::FileFailed, "cannot read " + describe(source) + ": " + cause};
  }
  if (text.size() <= max_key_file_bytes) return text;
  return Error{ErrorCode::LimitExceeded, describe(source) + " is over 64 KiB, which no key is"};
}

}  // namespace

std::string describe(const KeySource& source) {
  if (may_be_a_key(source))
    return std::string(source.file.empty() ? "a variable" : "a file") +
           " whose name is not shown, since it may be a key or a token itself";
  return source.file.empty() ? "the environment variable " + printable(source.variable) : printable(source.file);
}

Result<std::string> read_key(const KeySource& source) {
  Result<std::string> text = read_whole(source);
  if (!text) return text;
  constexpr std::string_view space = " \t\r\n";
  *text = std::string(without_byte_order_mark(*text));
  text->erase(0, text->find_first_not_of(space));
  text->erase(text->find_last_not_of(space) + 1);
  if (text->empty()) return Error{ErrorCode::InvalidArgument, describe(source) + " is empty"};
  if (text->find('\0') != std::string::npos) {
    return Error{ErrorCode::InvalidArgument, describe(source) + " is binary or UTF-16, and must be plain text"};
  }
  return text;
}

std::string random_key() {
  std::string key(key_bytes, '\0');
  if (RAND_bytes(bytes_of(key), key_bytes) != 1) throw std::runtime_error("no random bytes: " + openssl::take_error());
  return key;
}

std::string derive_key(std::string_view key, std::uint64_t number) {
  std::string digits = std::to_string(number);
  std::string derived(key_bytes, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(digits), digits.size(), bytes_of(derived),
           nullptr) == nullptr) {
    throw std::runtime_error("HMAC failed: " + openssl::take_error());
  }
  return derived;
}

bool constant_time_equal(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

}  // namespace mayfly::detail
