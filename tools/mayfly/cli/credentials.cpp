
#include <cerrno>
#include <filesystem>
#include <iostream>
#include <system_error>

#include "base/files.h"
#include "base/paths.h"
#include "base/printable.h"
#include "bots/numbered.h"
#include "net/certificate.h"
#include "subcommands.h"

namespace mayfly::tool {
namespace {

/// Never overwrites a file, which could be the only copy of a key.
Result<> create_file(const std::string& path, const std::string& text, detail::Readers readers) {
  const detail::OpenFile file = detail::create_file(path, readers);
  if (file && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() && std::fflush(file.get()) == 0)
    return {};
  const std::string cause = std::generic_category().message(errno);
  if (std::error_code ignored; file) std::filesystem::remove(detail::to_path(path), ignored);
  return Error{ErrorCode::FileFailed, "cannot create " + detail::printable(path) + ": " + cause};
}

int finish_output() { return std::cout.flush() ? 0 : report({ErrorCode::FileFailed, "cannot write the output"}); }

}  // namespace

int write_certificate(const CertificateOptions& options) {
  const Result<detail::Certificate> made = detail::make_certificate(options.hosts, options.days);
  if (!made) return report(made.error());
  if (const Result<> key = create_file(options.key_file, made->key_pem, detail::Readers::Owner); !key)
    return report(key.error());
  if (const Result<> certificate = create_file(options.certificate_file, made->pem, detail::Readers::Anyone);
      !certificate) {
    std::filesystem::remove(detail::to_path(options.key_file));
    return report(certificate.error());
  }
  std::cerr << "wrote " << detail::printable(options.certificate_file) << " and " << detail::printable(options.key_file)
            << "; its fingerprint is\n";
  std::cout << made->fingerprint << '\n';
  return finish_output();
}

int print_tokens(const KeySource& key, const TokenClaims& claims, std::uint64_t count) {
  for (std::uint64_t number = 1; number <= count && std::cout; ++number) {
    TokenClaims own = claims;
    own.identity.name = with_number(claims.identity.name, number);
    const Result<std::string> token = mint_token(key, own);
    if (!token) return report(token.error());
    std::cout << *token << '\n';
  }
  return finish_output();
}

}  // namespace mayfly::tool
